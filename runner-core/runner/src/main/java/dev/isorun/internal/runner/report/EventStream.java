package dev.isorun.internal.runner.report;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.isorun.internal.runner.results.ResultsCodec;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.ByteArrayOutputStream;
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
    if (broken) {
      return;
    }
    try {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      try (JsonGenerator json = ResultsCodec.generator(line)) {
        json.writeStartObject();
        writeFields(json, event);
        json.writeEndObject();
        json.writeRaw('\n');
      }
      line.writeTo(out);
      out.flush();
    } catch (IOException e) {
      broken = true;
      throw IoErrors.cannot("write " + name, e);
    }
  }

  private static void writeFields(JsonGenerator json, RunEvent event) throws IOException {
    if (event instanceof RunEvent.RunStarted started) {
      json.writeStringField("event", "runStarted");
      json.writeNumberField("schemaVersion", ResultsCodec.SCHEMA_VERSION);
      json.writeFieldName("run");
      ResultsCodec.write(json, started.run());
      json.writeNumberField("tests", started.tests());
      json.writeNumberField("forks", started.forks());
    } else if (event instanceof RunEvent.TestStarted started) {
      json.writeStringField("event", "testStarted");
      json.writeStringField("id", started.id());
    } else if (event instanceof RunEvent.TestSlow slow) {
      json.writeStringField("event", "testSlow");
      json.writeStringField("id", slow.id());
      json.writeNumberField("elapsedMs", slow.elapsedMs());
    } else if (event instanceof RunEvent.TestFinished finished) {
      Status replaced = finished.replaced();
      json.writeStringField("event", "testFinished");
      json.writeStringField("id", finished.result().id());
      json.writeStringField("replaced", replaced == null ? null : replaced.key());
      json.writeFieldName("test");
      ResultsCodec.write(json, finished.result());
    } else if (event instanceof RunEvent.ForkFinished finished) {
      json.writeStringField("event", "forkFinished");
      json.writeNumberField("index", finished.index());
      json.writeFieldName("fork");
      ResultsCodec.write(json, finished.fork());
    } else if (event instanceof RunEvent.RunFinished finished) {
      json.writeStringField("event", "runFinished");
      json.writeFieldName("run");
      ResultsCodec.write(json, finished.results().run());
      json.writeFieldName("summary");
      ResultsCodec.write(json, finished.results().summary());
    } else {
      throw new IllegalArgumentException("no JSON form for " + event.getClass());
    }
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
