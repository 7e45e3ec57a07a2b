package dev.isorun.internal.runner.report;

import static dev.isorun.internal.runner.results.JsonOutput.line;

import dev.isorun.internal.runner.results.JsonOutput;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes each event as a line of JSON, at once. A failure is thrown once and ends the stream. */
public final class EventStream implements Reporter, AutoCloseable {
  private final OutputStream out;
  private final String name;
  private final boolean owned;
  private boolean broken;

  private EventStream(OutputStream out, String name, boolean owned) {
    this.out = out;
    this.name = name;
    this.owned = owned;
  }

  /** Starts the file anew; it may be a named pipe. */
  public static EventStream open(Path file) {
    try {
      Path directory = file.toAbsolutePath().getParent();
      if (directory != null && !Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      return new EventStream(new FileOutputStream(file.toFile()), file.toString(), true);
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** For standard output, which {@link #close} leaves open. */
  public static EventStream to(OutputStream out) {
    return new EventStream(out, "the events", false);
  }

  @Override
  public void on(RunEvent event) {
    write(stream -> stream.write(lineOf(event)));
  }

  /** For a round of {@code watch} that has failed other than by its tests. */
  public void error(String message) {
    write(stream -> stream.write(line("event", "error", "message", message)));
  }

  private void write(AtomicFile.Content line) {
    if (broken) {
      return;
    }
    try {
      line.writeTo(out);
      out.flush();
    } catch (IOException e) {
      broken = true;
      throw IoErrors.cannot("write " + name, e);
    }
  }

  private static byte[] lineOf(RunEvent event) throws IOException {
    if (event instanceof RunEvent.RunStarted started) {
      return line(
          "event",
          "runStarted",
          "schemaVersion",
          JsonOutput.SCHEMA_VERSION,
          "run",
          started.run(),
          "tests",
          started.tests(),
          "forks",
          started.forks());
    } else if (event instanceof RunEvent.TestStarted started) {
      return line("event", "testStarted", "id", started.id());
    } else if (event instanceof RunEvent.TestSlow slow) {
      return line("event", "testSlow", "id", slow.id(), "elapsedMs", slow.elapsedMs());
    } else if (event instanceof RunEvent.TestFinished finished) {
      TestResult test = finished.result();
      return line(
          "event", "testFinished", "id", test.id(), "replaced", finished.replaced(), "test", test);
    } else if (event instanceof RunEvent.ForkFinished finished) {
      return line("event", "forkFinished", "index", finished.index(), "fork", finished.fork());
    } else if (event instanceof RunEvent.RunFinished finished) {
      Results results = finished.results();
      return line("event", "runFinished", "run", results.run(), "summary", results.summary());
    }
    throw new IllegalArgumentException("no JSON form for " + event.getClass());
  }

  @Override
  public void close() {
    try {
      if (owned) {
        out.close();
      }
    } catch (IOException e) {
      throw IoErrors.cannot("write " + name, e);
    }
  }
}
