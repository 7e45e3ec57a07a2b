package dev.isorun.internal.runner.project;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Log;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A module from {@code --class-path} and {@code --scan}. */
public final class PlainClassPath {
  private PlainClassPath() {}

  /** What is scanned and not on the class path is added to it. */
  public static TestModule module(
      Path directory, List<String> classPaths, List<Path> scan, Log log) {
    Set<Path> entries = new LinkedHashSet<>();
    classPaths.forEach(classPath -> entries.addAll(entries(classPath)));
    List<Path> missing = entries.stream().filter(entry -> !Files.exists(entry)).toList();
    if (!missing.isEmpty()) {
      String more = missing.size() == 1 ? "" : " (nor do " + (missing.size() - 1) + " more)";
      log.warn("the class path entry " + missing.get(0) + " does not exist" + more);
    }
    List<Path> roots = scan.stream().map(root -> root.toAbsolutePath().normalize()).toList();
    for (Path root : roots) {
      if (!Files.exists(root)) {
        throw new UsageException("--scan " + root + ": no such directory or jar");
      }
    }
    if (roots.isEmpty()) {
      roots = entries.stream().filter(Files::isDirectory).toList();
      if (roots.isEmpty()) {
        log.warn("the class path has no directory: name the jar that holds the tests with --scan");
      }
    }
    entries.addAll(roots);
    return TestModule.plain(directory, List.copyOf(entries), roots);
  }

  /** The absolute entries of a class path, of {@code @FILE}, and of each {@code DIR/*} in them. */
  public static List<Path> entries(String classPath) {
    List<Path> entries = new ArrayList<>();
    for (String part : read(classPath).split(File.pathSeparator + "|\\R")) {
      NativeText.check(part, "the class path entry " + part);
      if (part.equals("*") || part.endsWith("/*") || part.endsWith(File.separator + "*")) {
        File directory = new File(part.substring(0, part.length() - 1) + ".");
        Arrays.stream(requireNonNullElse(directory.listFiles(), new File[0]))
            .filter(file -> file.getName().toLowerCase(Locale.ROOT).endsWith(".jar"))
            .sorted()
            .forEach(jar -> entries.add(jar.toPath().toAbsolutePath().normalize()));
      } else if (!part.isEmpty()) {
        entries.add(Path.of(part).toAbsolutePath().normalize());
      }
    }
    return entries;
  }

  private static String read(String classPath) {
    if (!classPath.startsWith("@")) {
      return classPath;
    }
    try {
      return Files.readString(Path.of(classPath.substring(1))).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new UsageException("cannot read --class-path " + classPath + ": " + IoErrors.reason(e));
    }
  }
}
