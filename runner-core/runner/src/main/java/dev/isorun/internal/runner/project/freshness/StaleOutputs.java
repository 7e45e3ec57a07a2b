package dev.isorun.internal.runner.project.freshness;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.support.FileStamps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Removes what Maven has made of the sources that have changed since, before it builds again. By
 * itself it goes by files' times, and keeps the copy of a deleted resource, the classes of a
 * module's last source, and those of a source that is older than they are.
 */
final class StaleOutputs {
  private static final Pattern CODE = Pattern.compile(".*\\.(java|kt|groovy|scala)");

  /**
   * Stays until a build succeeds: Maven recompiles a module for another's change only within the
   * build that compiles that change.
   */
  private final Set<Path> changed = new HashSet<>();

  private Map<Path, Long> seen = Map.of();

  /** Call after each build that has succeeded. */
  void built(Map<Path, Long> sources) {
    Map<Path, Long> beforeBuild = seen;
    seen = new HashMap<>(sources);
    seen.putAll(beforeBuild);
    changed.clear();
  }

  /** Call before a build, with the facts of the last one that succeeded. */
  void remove(BuildFacts facts, Map<Path, Long> sources) {
    changed.addAll(FileStamps.differing(seen, sources));
    seen = sources;
    List<Path> stale = new ArrayList<>();
    for (Map.Entry<String, String> copied : facts.entries("copied")) {
      Path from = Path.of(copied.getKey());
      changed.stream()
          .filter(source -> source.startsWith(from))
          .forEach(
              source -> stale.add(Path.of(copied.getValue()).resolve(from.relativize(source))));
    }
    List<Path> code =
        changed.stream().filter(file -> CODE.matcher(file.toString()).matches()).toList();
    for (Path output : code.isEmpty() ? List.<Path>of() : compiledDirectories(facts)) {
      FileStamps.each(output, path -> false).keySet().stream()
          .filter(file -> file.toString().endsWith(".class") && isMadeOf(code, output, file))
          .forEach(stale::add);
    }
    List<Path> own = facts.paths("generated");
    own.addAll(facts.paths("compiledTo"));
    for (Path file : stale) {
      // With the directories that it leaves empty, but never a file of the user's.
      Path next = file;
      while (isBeneath(own, next) && next.toFile().delete()) {
        next = requireNonNull(next.getParent());
      }
    }
  }

  /** Without those where the build leaves compiling to another program. */
  private static List<Path> compiledDirectories(BuildFacts facts) {
    return facts.sectionsWith("compiledTo").stream()
        .filter(
            step -> Collections.disjoint(step.texts("onlyByBuild"), List.of("skip", "skipMain")))
        .map(step -> step.path("compiledTo"))
        .toList();
  }

  private static boolean isBeneath(List<Path> directories, Path path) {
    return !directories.contains(path) && directories.stream().anyMatch(path::startsWith);
  }

  /** Other languages than Java do not keep a source in the directory of its package. */
  private static boolean isMadeOf(List<Path> sources, Path output, Path classFile) {
    List<String> names =
        sources.stream()
            .filter(
                source ->
                    !source.toString().endsWith(".java")
                        || source.endsWith(
                            output.relativize(classFile).resolveSibling(source.getFileName())))
            .map(source -> String.valueOf(source.getFileName()))
            .toList();
    return !names.isEmpty() && names.contains(sourceNameOf(classFile));
  }

  /** Empty if the class does not tell. */
  private static String sourceNameOf(Path classFile) {
    StringBuilder name = new StringBuilder();
    try {
      new ClassReader(Files.readAllBytes(classFile))
          .accept(
              new ClassVisitor(Opcodes.ASM9) {
                @Override
                public void visitSource(@Nullable String source, @Nullable String debug) {
                  name.append(source);
                }
              },
              ClassReader.SKIP_CODE);
    } catch (IOException | RuntimeException e) {
      // Maven decides about it.
    }
    return name.toString();
  }
}
