package dev.isorun.internal.inbuild;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A copy of a project in fixtures/, and commands run in it with a cache of their own. */
record Build(Path directory, Path cache) {
  private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

  /** None of these JVMs lives long enough to repay the optimizing compiler. */
  private static final String BRIEF = " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  static Build copy(String fixture, Path parent) throws IOException {
    Path from = ROOT.resolve("fixtures").resolve(fixture);
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path to = parent.resolve(fixture).resolve(from.relativize(file));
        Files.createDirectories(to.getParent());
        Files.copy(file, to);
      }
    }
    // Not a temporary directory: an archive may still be in the making when the test ends.
    Path cache = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "cache");
    Files.createFile(cache.resolve("archives"));
    return new Build(parent.resolve(fixture), cache);
  }

  /** For a build with forks enough to repay them. Otherwise a file is in their folder's way. */
  Build withArchives() throws IOException {
    Files.delete(cache.resolve("archives"));
    return this;
  }

  /** The jar of one of isorun's modules. */
  static String jar(String artifact) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> new File(entry).getName().startsWith(artifact + "-"))
        .findFirst()
        .orElseThrow();
  }

  Path file(String name) {
    return directory.resolve(name);
  }

  /** Asserts the exit code, and returns the output. */
  String run(int exitCode, Map<String, String> environment, String... command) throws Exception {
    Path log = directory.resolveSibling("output");
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().putAll(environment);
    builder.environment().put("ISORUN_CACHE_DIR", cache.toString());
    for (String options : List.of("MAVEN_OPTS", "GRADLE_OPTS", "ISORUN_OPTS")) {
      builder.environment().merge(options, BRIEF, String::concat);
    }
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(6, TimeUnit.MINUTES)).as("the end of %s", command[0]).isTrue();
    } finally {
      process.destroy();
    }
    String output = Files.readString(log);
    assertThat(process.exitValue()).as(output).isEqualTo(exitCode);
    return output;
  }

  String isorun(int exitCode, String... arguments) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    String jar = ROOT.resolve("cli/target/isorun.jar").toString();
    Stream<String> command =
        Stream.concat(
            Stream.of(java, "-XX:TieredStopAtLevel=1", "-jar", jar), Stream.of(arguments));
    return run(exitCode, Map.of(), command.toArray(String[]::new));
  }
}
