package dev.isorun.internal.runner.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Writes and opens results.json. */
public final class ResultsFile {
  private static final byte[] JOURNAL_START = ("{\"" + Journal.MARK + "\"").getBytes(UTF_8);

  private ResultsFile() {}

  /** Replaces the file in one step. */
  public static void write(Results results, Path file) {
    try {
      AtomicFile.write(file, out -> writeJson(results, out));
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** Flushes the stream and leaves it open. */
  public static void write(Results results, OutputStream out) {
    try {
      writeJson(results, out);
    } catch (IOException e) {
      throw IoErrors.cannot("write the results", e);
    }
  }

  private static void writeJson(Results results, OutputStream bytes) throws IOException {
    try (JsonGenerator out = ResultsCodec.indentingGenerator(bytes)) {
      out.writeStartObject();
      out.writeNumberField("schemaVersion", ResultsCodec.SCHEMA_VERSION);
      out.writeFieldName("run");
      ResultsCodec.write(out, results.run());
      out.writeFieldName("summary");
      ResultsCodec.write(out, results.summary());
      out.writeArrayFieldStart("tests");
      Visitor.tests(results, test -> ResultsCodec.write(out, test));
      out.writeEndArray();
      out.writeArrayFieldStart("forks");
      for (ForkRecord fork : results.forks()) {
        ResultsCodec.write(out, fork);
      }
      out.writeEndArray();
      out.writeArrayFieldStart("matrixFindings");
      Visitor.matrixFindings(results, finding -> ResultsCodec.write(out, finding));
      out.writeEndArray();
      out.writeEndObject();
      out.writeRaw('\n');
    }
  }

  /**
   * Opens a results.json or a journal. The results are copied to a temporary file, so {@code file}
   * may be a pipe, or be replaced afterwards.
   *
   * @throws UsageException if it is neither, or cannot be read
   */
  public static StoredResults open(Path file) {
    Journal results = Journal.temporary();
    boolean opened = false;
    try (InputStream bytes = Files.newInputStream(file);
        PushbackInputStream in = new PushbackInputStream(bytes, JOURNAL_START.length)) {
      byte[] start = in.readNBytes(JOURNAL_START.length);
      in.unread(start);
      if (Arrays.equals(start, JOURNAL_START)) {
        JournalRecovery.read(in, results);
      } else {
        JsonDocument.read(
            in, (name, value) -> readField(name, value, results), "schemaVersion", "tests", "run");
      }
      opened = true;
      return results;
    } catch (IOException | UsageException e) {
      throw JsonDocument.refusal(file, "results", "isorun run --json FILE", e);
    } finally {
      if (!opened) {
        results.close();
      }
    }
  }

  private static void readField(String name, JsonParser in, Journal into) throws IOException {
    switch (name) {
      case "run" -> into.finish(ResultsCodec.run(JsonFields.read(in)));
      case "tests" ->
          JsonDocument.forEachObject(
              in,
              fields -> {
                TestResult test = ResultsCodec.test(fields);
                if (into.record(test) != null) {
                  throw fields.invalid("the id " + test.id() + " comes twice");
                }
              });
      case "forks" ->
          JsonDocument.forEachObject(
              in, fields -> into.record(into.forks().size(), ResultsCodec.fork(fields)));
      default -> in.skipChildren();
    }
  }
}
