package dev.isorun.internal.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the tests in fixtures/cloning, and reads what they leave. */
final class CloningFixture {
  private static final String LIBRARIES =
      Fixtures.jars("junit-|opentest4j|apiguardian|hamcrest|mockito-|byte-buddy|objenesis");
  static final String TESTNG =
      Stream.of("testng-6.14.3.jar", "jcommander-1.72.jar")
          .map(jar -> Isorun.ROOT + "/cli/target/classes/isorun/bundled/frameworks/" + jar)
          .collect(Collectors.joining(File.pathSeparator));
  private static final Path CLASSES =
      Fixtures.classes("cloning", LIBRARIES + File.pathSeparator + TESTNG, "--release", "8");

  private CloningFixture() {}

  /** The directory is on the class path too, for the services that a test registers in it. */
  static Ran run(Isorun isorun, Path directory, String... args) {
    return run(isorun, directory.toString(), args);
  }

  static Ran runWithTestNg(Isorun isorun, String... args) {
    return run(isorun, TESTNG, args);
  }

  private static Ran run(Isorun isorun, String moreClassPath, String... args) {
    String classPath = classPath(moreClassPath);
    Stream<String> first =
        Stream.of("run", "-v", "-j", "1", "--class-path", classPath, "--scan", CLASSES.toString());
    return isorun.run(Stream.concat(first, Stream.of(args)).toArray(String[]::new));
  }

  static String classPath(String more) {
    return String.join(File.pathSeparator, CLASSES.toString(), more, LIBRARIES);
  }

  static void register(Path directory, String listenerType, String implementation)
      throws IOException {
    Path services = Files.createDirectories(directory.resolve("META-INF/services"));
    Files.writeString(
        services.resolve("org.junit.platform.launcher." + listenerType),
        "com.example." + implementation);
  }

  static List<String> starts(Ran ran) {
    return ran.results().get("forks").findValuesAsText("start");
  }

  /** The lines of all tests' output that begin with this. */
  static List<String> printed(Ran ran, String prefix) {
    return ran.tests().values().stream()
        .flatMap(test -> test.get("stdout").asText().lines())
        .filter(line -> line.startsWith(prefix))
        .toList();
  }

  static List<String> log(Path directory) {
    return Isorun.read(directory.resolve("log.txt")).lines().toList();
  }

  /** The pids of the templates that {@code -v} has named. */
  static List<Long> templates(Ran ran) {
    return Pattern.compile("cloning: .*\\(pid (\\d+)")
        .matcher(ran.err())
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .toList();
  }

  /** The run has killed them, but the kernel may still be freeing their memory. */
  static void awaitEndOfTemplates(Ran ran) {
    Isorun.awaitThat(
        "the templates' end", () -> templates(ran).stream().noneMatch(Isorun::isAlive));
  }
}
