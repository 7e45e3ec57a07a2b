package dev.isorun.internal.runner.project.freshness;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.FileStamps;
import dev.isorun.internal.runner.support.Inherited;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Fingerprints of all that a build may have read or written: the environment, every file in the
 * project's tree, and what the facts name, wherever that lies.
 *
 * <ul>
 *   <li>{@code tree}: the directories of projects; {@code generated}: those in them that are output
 *   <li>{@code setting}: build files; {@code source}: what is compiled, copied or filtered
 *   <li>{@code library}: jars and POMs; {@code present}: files that matter only by being there
 *   <li>{@code output}: what tests load, and other files that the build wrote
 * </ul>
 */
final class BuildStamps {
  private final BuildFacts facts;
  private final BuildTool tool;
  private final Set<Path> generated;
  private final Set<Path> inputs = new HashSet<>();
  private final Set<Path> ownFiles;
  private final long since;
  private final Map<Path, Boolean> changed = new TreeMap<>();
  private final Map<Path, String> stamps = new HashMap<>();

  /** Notes the files that changed at or after {@code since}, in epoch milliseconds. */
  BuildStamps(BuildFacts facts, BuildTool tool, Path stateDirectory, long since) {
    this.facts = facts;
    this.tool = tool;
    this.since = since;
    this.ownFiles = OwnFiles.read(stateDirectory);
    this.generated = new HashSet<>(facts.paths("generated"));
    generated.addAll(facts.paths("output"));
    // A POM is reported as an output too, in case a plugin has replaced it.
    facts.paths("setting").forEach(generated::remove);
    generated.add(stateDirectory.toAbsolutePath().normalize());
    inputs.addAll(facts.paths("setting"));
    inputs.addAll(facts.paths("source"));
  }

  /** Of all but the sources and the main classes, which is what {@code --no-build} relies on. */
  String settings() {
    Digest digest = new Digest().add(surroundings());
    for (String kind : List.of("scan", "testClassesDirectory")) {
      facts.paths(kind).forEach(path -> digest.add(stampOf(path)));
    }
    return digest.hex();
  }

  /** Of all but the sources and the classes. */
  String surroundings() {
    Digest digest = Inherited.digest();
    tool.identify(digest);
    for (Path file : facts.paths("present")) {
      digest.add(Boolean.toString(file.toFile().exists()));
    }
    facts.paths("library").forEach(path -> digest.add(stampOf(path)));
    addInputs(digest, facts.paths("setting"));
    List<Path> trees = facts.paths("tree");
    trees.add(tool.top());
    for (Path tree : outermost(trees)) {
      long stamp = FileStamps.of(tree, this::isApart, (file, at) -> note(file, at, false));
      digest.add(Long.toString(stamp));
      addCommit(digest, tree);
    }
    return digest.hex();
  }

  /** A directory of classes is named under several kinds, and walked once. */
  private String stampOf(Path path) {
    return stamps.computeIfAbsent(path, root -> Long.toString(FileStamps.of(root)));
  }

  /** Whether a path is stamped by another rule, or is no input: a log, or a report of isorun's. */
  private boolean isApart(Path path) {
    return generated.contains(path)
        || inputs.contains(path)
        || ownFiles.contains(path)
        || path.toString().endsWith(".log")
        || path.endsWith(".jqwik-database")
        || path.endsWith("node_modules");
  }

  /** Builds take versions from the checked-out commit and its tags. */
  private static void addCommit(Digest digest, Path tree) {
    for (String name : List.of("HEAD", "packed-refs", "refs/heads", "refs/tags")) {
      digest.add(Long.toString(FileStamps.of(tree.resolve(".git").resolve(name))));
    }
  }

  /** Of the sources, and of what was compiled from them. */
  String contents() {
    Digest digest = new Digest();
    addInputs(digest, facts.paths("source"));
    return digest.add(outputs()).hex();
  }

  /** Of what was compiled. */
  String outputs() {
    return new Digest().addAll(facts.paths("output").stream().map(this::stampOf).toList()).hex();
  }

  /** Of the directories into which the build copies files. */
  String copies() {
    return new Digest().addAll(facts.paths("copiedTo").stream().map(this::stampOf).toList()).hex();
  }

  /** Of each source file, but for those that editors keep beside them. */
  Map<Path, Long> sources() {
    Map<Path, Long> sources = new HashMap<>();
    for (Path root : outermost(facts.paths("source"))) {
      sources.putAll(
          FileStamps.each(root, path -> generated.contains(path) || ownFiles.contains(path)));
    }
    return sources;
  }

  /**
   * The files that the two stamps found changed since the given time, each with whether the build
   * named it as an input.
   */
  Map<Path, Boolean> changed() {
    return changed;
  }

  private void addInputs(Digest digest, List<Path> paths) {
    for (Path root : outermost(paths)) {
      // A build may name a whole module as a source directory, with reports and logs in it.
      boolean wide = generated.stream().anyMatch(output -> root.equals(output.getParent()));
      Predicate<Path> skipped =
          path -> generated.contains(path) || (wide && ownFiles.contains(path));
      digest.add(Long.toString(FileStamps.of(root, skipped, (file, at) -> note(file, at, true))));
    }
  }

  private void note(Path file, long changedAt, boolean named) {
    // A time in the future comes from a wrong clock, not from an edit.
    if (changedAt >= since && changedAt <= System.currentTimeMillis()) {
      changed.put(file, named);
    }
  }

  /** Without those that the build makes itself, or that lie within another. */
  private List<Path> outermost(List<Path> paths) {
    Set<Path> all = new LinkedHashSet<>(paths);
    List<Path> roots = new ArrayList<>();
    for (Path path : all) {
      Path above = path.getParent();
      while (above != null && !all.contains(above) && !generated.contains(above)) {
        above = above.getParent();
      }
      if (above == null && !generated.contains(path)) {
        roots.add(path);
      }
    }
    return roots;
  }
}
