package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code -javaagent} options of a JVM. */
public final class JavaAgents {
  private static final String OPTION = "-javaagent:";
  private static final int MOST_SLOTS = 4096;

  private JavaAgents() {}

  public static List<Path> jars(TestModule module) {
    return module.jvmArgs().stream()
        .filter(argument -> argument.startsWith(OPTION))
        .map(argument -> argument.substring(OPTION.length()).split("=", 2)[0])
        .map(module.workingDirectory()::resolve)
        .toList();
  }

  /**
   * Under {@code append=false} each fork of a JaCoCo agent would wipe out the one before. So forks
   * append, which the agent does under a file lock, and a run starts with {@link
   * #deleteOldCoverage}.
   */
  public static List<String> appendingCoverage(List<String> jvmArgs) {
    List<String> arguments = new ArrayList<>();
    for (String argument : jvmArgs) {
      arguments.add(
          overwrites(argument) ? argument.replace("append=false", "append=true") : argument);
    }
    return arguments;
  }

  /** Deletes the files that these arguments, as the user gave them, ask JaCoCo to overwrite. */
  public static void deleteOldCoverage(List<String> jvmArgs, Path directory) {
    for (String argument : jvmArgs) {
      if (overwrites(argument)) {
        Matcher named = Pattern.compile("[=,]destfile=(.*?)(,\\w+=|$)").matcher(argument);
        delete(directory, named.find() ? named.group(1) : "jacoco.exec");
      }
    }
  }

  public static TestModule withoutCoverage(TestModule module) {
    return module.withJvmArgs(
        module.jvmArgs().stream()
            .filter(argument -> !argument.matches(OPTION + "[^=]*jacoco[^=/]*\\.jar(=.*)?"))
            .toList());
  }

  private static boolean overwrites(String argument) {
    return argument.startsWith(OPTION)
        && argument.contains("jacoco")
        && argument.matches(".*[=,]append=false(,.*)?");
  }

  /** A name with the fork's number in it stands for one file per slot. */
  private static void delete(Path directory, String name) {
    String[] parts =
        directory
            .resolve(name)
            .toString()
            .split("\\$\\{(surefire\\.forkNumber|isorun\\.slot)}", -1);
    try {
      // In a parallel build, the numbers that a module gets have gaps.
      for (int slot = parts.length == 1 ? 1 : MOST_SLOTS; slot > 0; slot--) {
        Path file = Path.of(String.join(Integer.toString(slot), parts));
        if (Files.isRegularFile(file)) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      throw IoErrors.cannot("delete the old coverage in " + name, e);
    }
  }
}
