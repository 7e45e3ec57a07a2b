package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code -javaagent} options of a module. */
final class JavaAgents {
  private static final String OPTION = "-javaagent:";

  private JavaAgents() {}

  static List<Path> jars(TestModule module) {
    List<Path> jars = new ArrayList<>();
    for (String argument : module.jvmArgs()) {
      if (argument.startsWith(OPTION)) {
        String jar = argument.substring(OPTION.length()).split("=", 2)[0];
        jars.add(module.workingDirectory().resolve(jar));
      }
    }
    return jars;
  }

  /**
   * Under {@code append=false} each fork of a JaCoCo agent would wipe out the one before. So the
   * old file is deleted here, once, and the forks append, which the agent does under a file lock.
   */
  static TestModule withSharedCoverage(TestModule module) {
    List<String> arguments = new ArrayList<>();
    for (String argument : module.jvmArgs()) {
      boolean overwrites =
          argument.startsWith(OPTION)
              && argument.contains("jacoco")
              && argument.matches(".*[=,]append=false(,.*)?");
      if (overwrites) {
        Matcher named = Pattern.compile("[=,]destfile=(.*?)(,\\w+=|$)").matcher(argument);
        delete(module.workingDirectory(), named.find() ? named.group(1) : "jacoco.exec");
      }
      arguments.add(overwrites ? argument.replace("append=false", "append=true") : argument);
    }
    return module.withJvmArgs(List.copyOf(arguments));
  }

  /** A name with the fork's number in it stands for one file per slot. */
  private static void delete(Path directory, String name) {
    String[] parts = name.split("\\$\\{(surefire\\.forkNumber|isorun\\.slot)}", -1);
    try {
      int slot = 1;
      Path file = directory.resolve(String.join("1", parts));
      while (Files.isRegularFile(file)) {
        Files.deleteIfExists(file);
        file = directory.resolve(String.join(Integer.toString(++slot), parts));
      }
    } catch (IOException e) {
      throw IoErrors.cannot("delete the old coverage in " + name, e);
    }
  }
}
