package dev.isorun.internal.runner.results;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.support.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes and reads the JSON of {@code bisect} and {@code audit}: {@link Finding}'s components,
 * bound by Jackson. No run of tests comes through here, so the time to start databind does not
 * matter.
 */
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
      out.writeFieldName("findings");
      Json.MAPPER.writeValue(out, findings);
      out.writeEndObject();
      out.writeRaw('\n');
    }
  }

  /** One finding as a JSON object. */
  public static void write(JsonGenerator out, Finding finding) throws IOException {
    Json.MAPPER.writeValue(out, finding);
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
              findings.addAll(bind(in));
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

  private static List<Finding> bind(JsonParser in) throws IOException {
    try {
      Finding[] findings = Json.MAPPER.readValue(in, Finding[].class);
      if (findings == null || Arrays.asList(findings).contains(null)) {
        throw new JsonFields.Invalid("\"findings\" must be an array of objects");
      }
      return List.of(findings);
    } catch (JsonMappingException e) {
      if (e.getCause() instanceof IOException syntax) {
        throw syntax;
      }
      String problem =
          e.getCause() instanceof NullPointerException missing
              ? missing.getMessage() + " is missing"
              : e.getOriginalMessage();
      throw new JsonFields.Invalid(
          "line " + in.currentTokenLocation().getLineNr() + ": " + problem);
    }
  }
}
