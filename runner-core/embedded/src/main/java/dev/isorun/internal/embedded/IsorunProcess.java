package dev.isorun.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.support.InstalledJdks;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of isorun.jar for one execution or task. It is a process of its own, so that it has its
 * own JDK and libraries. It ends its forks and itself when its standard input closes, which also
 * happens if the build is killed.
 *
 * <p>The two share three temporary files, which only their owner can read. So that a killed build
 * leaves none, each has a name only briefly: isorun deletes the facts once it has read them, the
 * output is deleted once both have it open, and the answer is made at the very end.
 */
public final class IsorunProcess implements AutoCloseable {
  private static final long STOP_SECONDS = 70;
  private static final long POLL_MILLIS = 50;
  private static final int KEPT_LINES = 40;

  private final File root;
  private final File answer;
  private final Deque<String> lastLines = new ArrayDeque<>();
  private volatile boolean cancelled;

  /** The first line of the answer, as the runner's {@code BuildAnswer} describes it. */
  private Message counts = new Message("counts");

  private boolean passed;

  /** {@code root} is the directory of the whole build. */
  public IsorunProcess(File root) {
    this.root = root;
    this.answer =
        new File(System.getProperty("java.io.tmpdir"), "isorun-answer" + UUID.randomUUID())
            .getAbsoluteFile();
  }

  /** The counts, then the events of the tests. */
  public File answer() {
    return answer;
  }

  /**
   * Runs the tests that the facts describe.
   *
   * @param output given each line that isorun prints, on this thread
   * @throws IOException if the tests could not be run, with the cause as its message
   */
  public void run(Message facts, Consumer<String> output) throws IOException {
    int exitCode = start(facts, output);
    try (BufferedReader lines = Files.newBufferedReader(answer().toPath())) {
      counts = Message.decode(lines.readLine());
    }
    passed = exitCode == 0;
    if (!passed) {
      output.accept(
          "If isorun is not installed, run it as: " + java() + " -jar " + RunnerJar.extract(root));
    }
  }

  /**
   * A key for this build of isorun and for the files that it reads with these options. Runs no
   * test.
   */
  public String keyOfInputs(Message options, File workingDirectory) throws IOException {
    start(options.with("tests", "none").with("inputsFrom", workingDirectory), line -> {});
    return release() + new String(Files.readAllBytes(answer.toPath()), UTF_8);
  }

  /** Differs for each build of isorun: the jar's directory is named for its content. */
  public String release() throws IOException {
    return RunnerJar.extract(root).getParentFile().getName();
  }

  private static String java() throws IOException {
    return InstalledJdks.javaForRunner().getPath();
  }

  /** Returns the exit code, once there is an answer. */
  private int start(Message facts, Consumer<String> output) throws IOException {
    Map<String, String> environment = System.getenv();
    List<String> command = new ArrayList<>(Arrays.asList(java(), "-XX:TieredStopAtLevel=1"));
    Collections.addAll(command, environment.getOrDefault("ISORUN_OPTS", "").trim().split("\\s+"));
    command.remove("");
    Collections.addAll(command, "-jar", RunnerJar.extract(root).getPath(), "run", "--build-facts");
    ProcessBuilder builder = new ProcessBuilder(command).directory(root);
    // A Gradle daemon's variables are those of the current build only as System.getenv gives them.
    builder.environment().keySet().retainAll(environment.keySet());
    environment.forEach(
        (name, value) -> {
          if (!value.equals(builder.environment().get(name))) {
            builder.environment().put(name, value);
          }
        });
    File factsFile = Files.createTempFile("isorun-facts", null).toFile().getAbsoluteFile();
    File log = Files.createTempFile("isorun-output", null).toFile();
    int exitCode;
    try {
      Files.write(factsFile.toPath(), facts.with("answer", answer).encode());
      builder.command().add(factsFile.getPath());
      exitCode = await(builder.redirectErrorStream(true).redirectOutput(log).start(), log, output);
    } finally {
      factsFile.delete();
      log.delete();
    }
    if (exitCode > 1 || !answer().isFile()) {
      throw new IOException(cancelled ? "isorun was cancelled" : failure(exitCode));
    }
    return exitCode;
  }

  /** The output goes to a file, because a process that a test left could hold a pipe open. */
  private int await(Process process, File log, Consumer<String> output) throws IOException {
    try (InputStream in = new BufferedInputStream(new FileInputStream(log))) {
      log.delete();
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (boolean ended = false; !ended && !cancelled; ) {
        ended = process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
        for (int next = in.read(); next >= 0; next = in.read()) {
          if (next == '\n') {
            print(new String(line.toByteArray(), UTF_8), output);
            line.reset();
          } else if (next != '\r') {
            line.write(next);
          }
        }
      }
      return stop(process);
    } catch (InterruptedException e) {
      cancelled = true;
      int exitCode = stop(process);
      Thread.currentThread().interrupt();
      return exitCode;
    } finally {
      process.getOutputStream().close();
    }
  }

  private void print(String line, Consumer<String> output) {
    output.accept(line);
    lastLines.add(line);
    if (lastLines.size() > KEPT_LINES) {
      lastLines.remove();
    }
  }

  private static int stop(Process process) throws IOException {
    process.getOutputStream().close();
    try {
      if (process.waitFor(STOP_SECONDS, TimeUnit.SECONDS)) {
        return process.exitValue();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    // Its forks notice that it is gone.
    process.destroyForcibly();
    return Integer.MAX_VALUE;
  }

  private String failure(int exitCode) {
    String text = String.join("\n", lastLines);
    int error = ("\n" + text).lastIndexOf("\nerror: ");
    return "isorun could not run the tests: "
        + (error < 0
            ? "it exited with " + exitCode + "\n" + text
            : text.substring(error + "error: ".length()));
  }

  /** Makes {@link #run} end the tests and throw. Any thread may call it. */
  public void cancel() {
    cancelled = true;
  }

  /** How many tests have failed, by an assertion or otherwise. */
  public long failed() {
    return counts.number("failures") + counts.number("errors");
  }

  /** Why the build has to run these tests itself; null if isorun has run them. */
  public @Nullable String declined() {
    return counts.find("declined");
  }

  /** What fails a build that ignores or reruns failed tests, such as a JVM that died; else null. */
  public @Nullable String unforgivable() {
    return counts.find("unforgivable");
  }

  /** False also where no test failed: under {@code fail-on-skip}, say, or at {@code max-time}. */
  public boolean passed() {
    return passed;
  }

  @Override
  public void close() {
    answer.delete();
  }
}
