package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process that a test ran to its end. */
public record Child(int exitCode, String output) {
  public static final Path FIXTURES = Path.of("../fixtures").toAbsolutePath().normalize();
  public static final Path WORK = Path.of("target/native-tests").toAbsolutePath();

  public static Child run(Map<String, String> environment, List<String> command) {
    try {
      Path log = Files.createTempFile(Files.createDirectories(WORK), "child", ".log");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(WORK.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile());
      builder.environment().putAll(environment);
      Process process = builder.start();
      process.getOutputStream().close();
      if (!process.waitFor(120, TimeUnit.SECONDS)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        throw new AssertionError(command + " hung:\n" + Files.readString(log));
      }
      Child child = new Child(process.exitValue(), Files.readString(log));
      Files.delete(log);
      return child;
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** The command for a JVM with the tests' class path, and the examples' if they were compiled. */
  public static List<String> java(String mainClass, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path") + ":" + WORK.resolve("examples"),
                mainClass));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Returns the output of a process that must have succeeded. */
  public String succeeded() {
    assertThat(exitCode).as(output).isZero();
    return output;
  }
}
