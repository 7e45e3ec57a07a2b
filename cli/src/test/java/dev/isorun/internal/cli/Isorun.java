package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.support.Cancellation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the built jar as a user would, in a directory of the test's own. A command that is run to
 * its end is carried out {@link InThisJvm}, unless the test is about the runner's process.
 */
final class Isorun {
  static final Path ROOT = Path.of(System.getProperty("isorun.root")).toAbsolutePath().normalize();
  static final Path JAR = ROOT.resolve("cli/target/isorun.jar");

  static final int LIMIT_MINUTES = 6;

  /** Variables that are read once for each process, and so cannot change in this one. */
  private static final String READ_AT_START =
      "PATH|LC_.*|LD_PRELOAD|GTEST_.*|.*JAVA.*|ISORUN_CACHE_DIR";

  private final Path directory;
  private final Map<String, String> env = new HashMap<>();
  private final List<String> wrapper = new ArrayList<>();
  private final List<String> runnerArgs = new ArrayList<>();
  private boolean ownProcess;

  private Isorun(Path directory) {
    this.directory = directory;
    env.put("GITHUB_ACTIONS", null);
  }

  static Isorun in(Path directory) {
    return new Isorun(directory);
  }

  /** A null value unsets. */
  Isorun env(String name, String value) {
    env.put(name, value);
    ownProcess |= name.matches(READ_AT_START);
    return this;
  }

  /** An argument for the runner's own JVM. */
  Isorun runnerArg(String arg) {
    runnerArgs.add(arg);
    return inOwnProcess();
  }

  /** A command to put in front of the runner, such as {@code salloc}. */
  Isorun under(String... words) {
    wrapper.addAll(List.of(words));
    return inOwnProcess();
  }

  /**
   * For a test of what the runner's real streams show, or of what it does as it starts or exits.
   */
  Isorun inOwnProcess() {
    ownProcess = true;
    return this;
  }

  Ran run(String... args) {
    return ownProcess ? start(args).await() : runHere(new Cancellation(), args);
  }

  /** For a test that ends the command at a moment of its choice. */
  Ran runHere(Cancellation cancellation, String... args) {
    return InThisJvm.run(directory, variables(), cancellation, args);
  }

  /** Runs {@code command} on the compiled tests of a directory in fixtures/. */
  Ran on(String fixture, String command, String... args) {
    return run(onFixture(fixture, command, args));
  }

  Running startOn(String fixture, String command, String... args) {
    return start(onFixture(fixture, command, args));
  }

  private static String[] onFixture(String fixture, String command, String... args) {
    Stream<String> first = Stream.of(command, "--class-path", Fixtures.classPath(fixture));
    return Stream.concat(first, Stream.of(args)).toArray(String[]::new);
  }

  private Map<String, String> variables() {
    Map<String, String> all = new HashMap<>(env);
    all.computeIfAbsent("ISORUN_CACHE_DIR", name -> Caches.forCommandIn(directory).toString());
    all.computeIfAbsent("MAVEN_OPTS", name -> QuickStart.maven(directory));
    all.putIfAbsent("GRADLE_OPTS", QuickStart.gradle());
    return all;
  }

  /** Runs a copy of the jar, which has nothing of the checkout beside it. */
  Ran runCopy(String... args) throws IOException {
    Files.copy(JAR, directory.resolve("isorun.jar"));
    return startJar("isorun.jar", args).await();
  }

  Running start(String... args) {
    return startJar(JAR.toString(), args);
  }

  private Running startJar(String jar, String... args) {
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(runnerCommand(runnerArgs, jar));
    command.addAll(List.of(args));
    return startCommand(command);
  }

  /** The words that start the runner, for a test that has a shell do so. */
  static List<String> runnerCommand() {
    return runnerCommand(List.of(), JAR.toString());
  }

  private static List<String> runnerCommand(List<String> jvmArgs, String jar) {
    List<String> command = new ArrayList<>(List.of(Jdk.current().java().toString()));
    command.addAll(QuickStart.runner());
    command.addAll(jvmArgs);
    command.addAll(List.of("-jar", jar));
    return command;
  }

  /** Starts any command, such as a shell line that isorun printed, with the same environment. */
  Running startCommand(List<String> command) {
    try {
      Path logs =
          Files.createTempDirectory(
              Files.createDirectories(ROOT.resolve("cli/target/it-logs")), "run");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectOutput(logs.resolve("out").toFile())
              .redirectError(logs.resolve("err").toFile());
      variables()
          .forEach((name, value) -> builder.environment().compute(name, (key, old) -> value));
      return new Running(builder.start(), directory, logs, env.get("ISORUN_CACHE_DIR"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for something that another process is about to do. */
  static void awaitThat(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime()).as("the wait for " + what).isLessThan(deadline);
      LockSupport.parkNanos(50_000_000);
    }
  }

  /** Waits for the processes that a run leaves to make its archives. */
  private static void awaitArchives(String cache) {
    awaitThat(
        "the archives",
        () ->
            ProcessHandle.allProcesses()
                .noneMatch(p -> p.info().commandLine().orElse("").contains(cache)));
  }

  /** A zombie, which nothing in a container may be there to reap, does not count. */
  static boolean isAlive(long pid) {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/stat")).matches("(?s).*\\) [ZX] .*");
    } catch (IOException e) {
      return false;
    }
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A command that has started.
   *
   * @param ownCache the one that the test has named, if any
   */
  record Running(Process process, Path directory, Path logs, @Nullable String ownCache) {
    String out() {
      return read(logs.resolve("out"));
    }

    Ran await() {
      try {
        if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
          process.destroy();
          throw new AssertionError("it did not end:\n" + out());
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
      if (ownCache != null) {
        // The test is about to look into its own cache, or to delete it.
        awaitArchives(ownCache);
      }
      return new Ran(process.exitValue(), out(), read(logs.resolve("err")), directory);
    }
  }
}
