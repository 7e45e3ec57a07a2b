package dev.isorun.internal.runner.project;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The JVM arguments of tests that run in Java modules, while the worker is in the unnamed one. */
public final class ModulePaths {
  private static final String OPTION = "--module-path";

  private ModulePaths() {}

  public static List<String> arguments(List<Path> modules) {
    String path =
        modules.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    return new ArrayList<>(List.of(OPTION + "=" + path, "--add-modules=ALL-MODULE-PATH"));
  }

  /** Makes the tests part of a module, and lets a framework on the class path reach them. */
  public static List<String> patch(String module, Path tests) {
    List<String> arguments = new ArrayList<>();
    arguments.add("--patch-module=" + module + "=" + tests);
    arguments.add("--add-reads=" + module + "=ALL-UNNAMED");
    Set<String> packages = new TreeSet<>();
    collectPackages(tests.toFile(), "", packages);
    for (String name : packages) {
      arguments.add("--add-opens=" + module + "/" + name + "=ALL-UNNAMED");
    }
    return arguments;
  }

  private static void collectPackages(File directory, String name, Set<String> packages) {
    for (File child : Objects.requireNonNullElse(directory.listFiles(), new File[0])) {
      if (!child.getName().endsWith(".class")) {
        collectPackages(child, name + (name.isEmpty() ? "" : ".") + child.getName(), packages);
      } else if (!name.isEmpty() && !name.startsWith("META-INF")) {
        packages.add(name);
      }
    }
  }

  /** Lets a launcher or an engine on the class path use the Platform's internals in a module. */
  public static List<String> platformOpens() {
    String prefix = "--add-opens=org.junit.platform.commons/org.junit.platform.commons.";
    return List.of(prefix + "util=ALL-UNNAMED", prefix + "logging=ALL-UNNAMED");
  }

  /** The jars and exploded modules that these arguments put on the module path. */
  public static List<Path> entries(List<String> jvmArgs, Path directory) {
    List<Path> entries = new ArrayList<>();
    String previous = "";
    for (String argument : jvmArgs) {
      String value =
          argument.startsWith(OPTION + "=") ? argument.substring(OPTION.length() + 1) : "";
      if (previous.equals(OPTION) || previous.equals("-p")) {
        value = argument;
      }
      previous = argument;
      for (String name : value.isEmpty() ? new String[0] : value.split(File.pathSeparator)) {
        Path entry = directory.resolve(name);
        entries.add(entry);
        String[] children = Objects.requireNonNullElse(entry.toFile().list(), new String[0]);
        for (String child : children) {
          if (child.endsWith(".jar")) {
            entries.add(entry.resolve(child));
          }
        }
      }
    }
    return entries;
  }
}
