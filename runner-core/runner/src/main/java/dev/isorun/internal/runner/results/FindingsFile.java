package dev.isorun.internal.runner.results;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes and reads the JSON of {@code bisect} and {@code audit}. */
public final class FindingsFile {
  private FindingsFile() {}

  /** Replaces the file in one step. */
  public static void write(List<Finding> findings, Path file) {
    try {
      AtomicFile.write(file, out -> writeJson(findings, out));
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** Flushes the stream and leaves it open. */
  public static void write(List<Finding> findings, OutputStream out) {
    try {
      writeJson(findings, out);
    } catch (IOException e) {
      throw IoErrors.cannot("write the findings", e);
    }
  }

  private static void writeJson(List<Finding> findings, OutputStream bytes) throws IOException {
    try (JsonGenerator out = ResultsCodec.indentingGenerator(bytes)) {
      out.writeStartObject();
      out.writeNumberField("schemaVersion", ResultsCodec.SCHEMA_VERSION);
      out.writeArrayFieldStart("findings");
      for (Finding finding : findings) {
        write(out, finding);
      }
      out.writeEndArray();
      out.writeEndObject();
      out.writeRaw('\n');
    }
  }

  /** One finding as a JSON object. */
  public static void write(JsonGenerator out, Finding finding) throws IOException {
    out.writeStartObject();
    out.writeStringField("kind", finding.kind().key());
    out.writeStringField("test", finding.test());
    ResultsCodec.writeStrings(out, "culprits", finding.culprits());
    out.writeStringField("repro", finding.repro());
    out.writeArrayFieldStart("state");
    for (Finding.State state : finding.state()) {
      out.writeStartObject();
      out.writeStringField("name", state.name());
      out.writeStringField("path", state.path());
      out.writeStringField("before", state.before());
      out.writeStringField("after", state.after());
      out.writeStringField("confirmation", state.confirmation().key());
      out.writeEndObject();
    }
    out.writeEndArray();
    out.writeEndObject();
  }

  /**
   * Ignores unknown fields.
   *
   * @throws UsageException if the file holds something else, or cannot be read
   */
  public static List<Finding> read(Path file) {
    List<Finding> findings = new ArrayList<>();
    try (InputStream bytes = Files.newInputStream(file)) {
      JsonDocument.read(
          bytes,
          (name, in) -> {
            if (name.equals("findings")) {
              JsonDocument.forEachObject(in, fields -> findings.add(finding(fields)));
            } else {
              in.skipChildren();
            }
          },
          "schemaVersion",
          "findings");
      return findings;
    } catch (IOException | UsageException e) {
      throw JsonDocument.refusal(file, "findings", "isorun bisect --json FILE", e);
    }
  }

  private static Finding finding(JsonFields in) throws IOException {
    List<Finding.State> changes = new ArrayList<>();
    for (JsonFields state : in.objects("state")) {
      changes.add(
          new Finding.State(
              state.required("name"),
              state.optional("path"),
              state.optional("before"),
              state.optional("after"),
              state.oneOf(
                  "confirmation", Finding.Confirmation.values(), Finding.Confirmation::key)));
    }
    return new Finding(
        in.oneOf("kind", Finding.Kind.values(), Finding.Kind::key),
        in.required("test"),
        in.strings("culprits"),
        in.text("repro", ""),
        changes);
  }
}
