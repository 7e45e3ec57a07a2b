package dev.isorun.internal.runner.overlap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.TouchRecorder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A recorded process that touches what it is told to. {@code actor.c} has its commands. */
final class Actor implements AutoCloseable {
  final Recording recording;
  private final Process process;
  private final PrintStream commands;
  private final BufferedReader answers;

  Actor(Path program, Path directory, Recording recording) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(program.toString()).directory(directory.toFile());
    builder.environment().put("LC_ALL", "C");
    recording.preloadInto(builder.environment());
    this.recording = recording;
    this.process = builder.redirectErrorStream(true).start();
    this.commands = new PrintStream(process.getOutputStream(), true, UTF_8);
    this.answers = process.inputReader(UTF_8);
  }

  /** Builds the program. The caller is skipped where the recorder was not built. */
  static Path compile(Path directory) throws IOException, InterruptedException {
    Optional<String> objection = TouchRecorder.LIBRARY.objection();
    assumeTrue(objection.isEmpty(), objection::orElseThrow);
    Path source = directory.resolve("actor.c");
    try (InputStream in = Actor.class.getResourceAsStream("actor.c")) {
      Files.copy(in, source);
    }
    Path program = directory.resolve("actor");
    Process cc =
        new ProcessBuilder("cc", "-pthread", "-o", program.toString(), source.toString())
            .redirectErrorStream(true)
            .start();
    String said = new String(cc.getInputStream().readAllBytes(), UTF_8);
    assertThat(cc.waitFor()).as(said).isZero();
    return program;
  }

  /** Returns at once. */
  Actor tries(String command) {
    commands.println(command);
    return this;
  }

  boolean hasAnswered() throws IOException {
    return answers.ready();
  }

  String answer() throws IOException {
    return answers.readLine();
  }

  /** Returns once each has succeeded. */
  Actor does(String... all) throws IOException {
    for (String command : all) {
      assertThat(tries(command).answer()).as(command).isEqualTo("ok");
    }
    return this;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
