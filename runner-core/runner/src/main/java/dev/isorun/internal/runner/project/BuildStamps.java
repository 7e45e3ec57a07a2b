package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * Fingerprints of what a build read and wrote, from sizes and times alone. The facts name it:
 *
 * <ul>
 *   <li>{@code setting}: build files; {@code inherited}: downloaded ones; {@code variable}: the
 *       environment that they read
 *   <li>{@code library}: jars; {@code present}: files that matter only by being there
 *   <li>{@code source}, {@code template}: what is compiled, copied or filtered
 *   <li>{@code output}: what tests load; {@code generated}: directories that hold no source
 * </ul>
 */
final class BuildStamps {
  private static final Set<String> UNWATCHED =
      Set.of(".git", ".hg", ".svn", ".idea", ".gradle", ".kotlin", ".isorun", "node_modules");

  private final BuildFacts facts;
  private final Set<Path> generated;
  private long newestInput;

  BuildStamps(BuildFacts facts, Path stateDirectory) {
    this.facts = facts;
    this.generated = new HashSet<>(facts.paths("generated"));
    generated.addAll(facts.paths("output"));
    generated.add(stateDirectory.toAbsolutePath().normalize());
  }

  /** Changes when the build would give other class paths or settings. */
  String settings(BuildTool tool) {
    Digest digest = new Digest();
    tool.identify(digest);
    for (String name : facts.texts("variable")) {
      digest.add(name).add(String.valueOf(System.getenv(name)));
    }
    for (Path file : facts.paths("present")) {
      digest.add(Boolean.toString(file.toFile().exists()));
    }
    for (Path jar : facts.paths("library")) {
      digest.addStamp(jar);
    }
    addTrees(digest, facts.paths("inherited"), false);
    addTrees(digest, inputs("setting"), true);
    return digest.hex();
  }

  /** Changes when the build has something to compile. */
  String contents() {
    Digest digest = new Digest();
    addTrees(digest, inputs("source", "template"), true);
    addTrees(digest, facts.paths("output"), false);
    return digest.hex();
  }

  /** The latest change to a source or setting that the two stamps have seen, in epoch ms. */
  long newestInput() {
    return newestInput;
  }

  /** The environment variables that the build's files mention. */
  Set<String> variablesRead() {
    Pattern use = Pattern.compile("(?:\\benv\\.|(?:getenv|environmentVariable)\\W{1,5})(\\w+)");
    Set<String> names = new TreeSet<>();
    for (Path root : inputs("setting", "inherited", "template")) {
      walk(
          root,
          true,
          (file, attributes) -> {
            if (attributes.size() < 1 << 20) {
              use.matcher(BuildFiles.textOf(file)).results().forEach(m -> names.add(m.group(1)));
            }
          });
    }
    return names;
  }

  /** Without those that the build makes itself, or that lie within another. */
  private List<Path> inputs(String... kinds) {
    Set<Path> all = new LinkedHashSet<>();
    for (String kind : kinds) {
      all.addAll(facts.paths(kind));
    }
    List<Path> roots = new ArrayList<>();
    for (Path path : all) {
      Path above = path.getParent();
      while (above != null && !all.contains(above) && !generated.contains(above)) {
        above = above.getParent();
      }
      if (above == null) {
        roots.add(path);
      }
    }
    return roots;
  }

  private void addTrees(Digest digest, List<Path> roots, boolean input) {
    for (Path root : roots) {
      // A sum, because a directory lists its files in no fixed order.
      long[] sum = new long[1];
      walk(
          root,
          input,
          (file, attributes) -> {
            long stamp = file.hashCode();
            stamp = mix(stamp) + attributes.size();
            stamp = mix(stamp) + attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS);
            sum[0] += mix(stamp);
            long modified = attributes.lastModifiedTime().toMillis();
            // A time in the future comes from a wrong clock, not from an edit.
            if (input && modified <= System.currentTimeMillis()) {
              newestInput = Math.max(newestInput, modified);
            }
          });
      digest.add(Long.toString(sum[0]));
    }
  }

  private static long mix(long value) {
    long mixed = (value ^ value >>> 31) * 0x9E3779B97F4A7C15L;
    return mixed ^ mixed >>> 29;
  }

  private void walk(Path root, boolean input, BiConsumer<Path, BasicFileAttributes> files) {
    try {
      Files.walkFileTree(
          root,
          Set.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes attributes) {
              boolean skip =
                  generated.contains(path)
                      || UNWATCHED.contains(String.valueOf(path.getFileName()));
              return input && skip ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) {
              if (attributes.isRegularFile()) {
                files.accept(path, attributes);
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path path, IOException e) {
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      throw IoErrors.cannot("read " + root, e);
    }
  }
}
