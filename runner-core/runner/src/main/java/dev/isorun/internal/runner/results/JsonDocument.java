package dev.isorun.internal.runner.results;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Reads the top level of one of isorun's versioned JSON files, with its keys in any order. */
final class JsonDocument {
  /** Reads the value at which the parser stands, or skips it. */
  interface FieldReader {
    void read(String name, JsonParser in) throws IOException;
  }

  /** Takes one object of an array. */
  interface ItemReader {
    void read(JsonFields item) throws IOException;
  }

  private JsonDocument() {}

  static void read(InputStream bytes, FieldReader reader, String... required) throws IOException {
    try (JsonParser in = ResultsCodec.FACTORY.createParser(bytes)) {
      JsonToken first = in.nextToken();
      if (first != JsonToken.START_OBJECT) {
        throw new JsonFields.Invalid(first == null ? "it is empty" : "it is not a JSON object");
      }
      Set<String> seen = new HashSet<>();
      JsonFields.Invalid problem = null;
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        if (!seen.add(name)) {
          throw invalid(in, "\"" + name + "\" comes twice");
        }
        try {
          if (name.equals("schemaVersion")) {
            checkVersion(version(in));
          } else {
            reader.read(name, in);
          }
        } catch (JsonFields.Invalid e) {
          // Keep reading: if a newer schemaVersion follows, that is the error to report.
          problem = problem == null ? e : problem;
          while (in.getParsingContext().getNestingDepth() > 1) {
            in.nextToken();
          }
        }
      }
      if (problem != null) {
        throw problem;
      }
      if (in.nextToken() != null) {
        throw invalid(in, "more follows the end of the JSON object");
      }
      for (String name : required) {
        if (!seen.contains(name)) {
          throw new JsonFields.Invalid("it has no \"" + name + "\"");
        }
      }
    }
  }

  static void forEachObject(JsonParser in, ItemReader reader) throws IOException {
    if (in.currentToken() != JsonToken.START_ARRAY) {
      throw invalid(in, "\"" + in.currentName() + "\" must be an array");
    }
    while (in.nextToken() != JsonToken.END_ARRAY) {
      reader.read(JsonFields.read(in));
    }
  }

  private static int version(JsonParser in) throws IOException {
    if (!in.currentToken().isNumeric() || in.getDoubleValue() < 1) {
      throw invalid(in, "\"schemaVersion\" must be a number from 1 up");
    }
    return (int) Math.ceil(in.getDoubleValue());
  }

  static void checkVersion(int version) {
    if (version > ResultsCodec.SCHEMA_VERSION) {
      throw new UsageException(
          "it has schemaVersion %s, and this isorun reads up to %s. Use a newer isorun"
              .formatted(version, ResultsCodec.SCHEMA_VERSION));
    }
  }

  private static JsonFields.Invalid invalid(JsonParser in, String problem) {
    return new JsonFields.Invalid("line " + in.currentTokenLocation().getLineNr() + ": " + problem);
  }

  /** The error for a file that could not be read; {@code source} is a command that writes one. */
  static UsageException refusal(Path file, String kind, String source, Exception e) {
    String problem;
    if (e instanceof JsonEOFException) {
      problem = "it is cut short";
    } else if (e instanceof JsonProcessingException syntax) {
      JsonLocation at = syntax.getLocation();
      problem =
          "it is not valid JSON"
              + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr());
    } else if (e instanceof JsonFields.Invalid || e instanceof CharConversionException) {
      problem = e.getMessage();
    } else {
      String reason = e instanceof IOException io ? IoErrors.reason(io) : e.getMessage();
      return new UsageException("cannot read " + file + ": " + reason);
    }
    return new UsageException(
        "%s is not an isorun %s file: %s. Pass a file that `%s` wrote"
            .formatted(file, kind, problem, source));
  }
}
