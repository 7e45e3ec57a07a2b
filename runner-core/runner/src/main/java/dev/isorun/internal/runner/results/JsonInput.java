package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidFormatException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.Escapes;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads isorun's versioned JSON files. Jackson binds their records one at a time, so that a file
 * need not fit in memory. Keys may come in any order, and unknown ones are ignored.
 */
final class JsonInput {
  /** Well-formed JSON that says something wrong. */
  static final class Invalid extends IOException {
    private static final long serialVersionUID = 1L;

    Invalid(String message) {
      super(message);
    }
  }

  /** Reads the value at which the parser stands, or skips it. */
  interface FieldReader {
    void read(String name, JsonParser in) throws IOException;
  }

  /** Takes an element of an array, or refuses it. */
  interface Receiver<T> {
    void accept(T element) throws Invalid;
  }

  static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
          .withConfigOverride(
              List.class, list -> list.setSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL)))
          .addModule(new SimpleModule().addDeserializer(String.class, new WellFormedText()))
          .build();

  /** Refuses other values in place of a string, and escapes what no report could hold. */
  private static final class WellFormedText extends JsonDeserializer<String> {
    @Override
    public String deserialize(JsonParser in, DeserializationContext context) throws IOException {
      return in.hasToken(JsonToken.VALUE_STRING)
          ? Escapes.wellFormed(in.getText())
          : (String) context.handleUnexpectedToken(String.class, in);
    }
  }

  private JsonInput() {}

  static void read(InputStream bytes, FieldReader reader, String... required) throws IOException {
    try (JsonParser in = MAPPER.createParser(bytes)) {
      JsonToken first = in.nextToken();
      if (first != JsonToken.START_OBJECT) {
        throw new Invalid(first == null ? "it is empty" : "it is not a JSON object");
      }
      Set<String> seen = new HashSet<>();
      Invalid problem = null;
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
        } catch (Invalid e) {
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
          throw new Invalid("it has no \"" + name + "\"");
        }
      }
    }
  }

  /** Binds each object of the array at which the parser stands. */
  static <T> void forEach(JsonParser in, Class<T> type, Receiver<T> receiver) throws IOException {
    if (in.currentToken() != JsonToken.START_ARRAY) {
      throw invalid(in, "\"" + in.currentName() + "\" must be an array");
    }
    while (in.nextToken() != JsonToken.END_ARRAY) {
      receiver.accept(bind(in, type, Map.of()));
    }
  }

  /**
   * Binds the object at which the parser stands, with {@code defaults} for fields that it lacks.
   */
  static <T> T bind(JsonParser in, Class<T> type, Map<String, ?> defaults) throws IOException {
    if (in.currentToken() != JsonToken.START_OBJECT) {
      throw invalid(in, "expected an object");
    }
    int line = in.currentTokenLocation().getLineNr();
    // By way of a tree, so that what is not JSON is told from what says something wrong.
    ObjectNode fields = MAPPER.readTree(in);
    defaults.forEach((name, value) -> fields.putIfAbsent(name, MAPPER.valueToTree(value)));
    try {
      return MAPPER.treeToValue(fields, type);
    } catch (JsonProcessingException e) {
      throw new Invalid("line " + line + ": " + problem(e));
    }
  }

  /** In the terms of the file, where Jackson would name Java's types. */
  private static String problem(JsonProcessingException e) {
    if (e.getCause() instanceof NullPointerException missing) {
      return "\"" + missing.getMessage() + "\" is missing";
    }
    String name = "";
    if (e instanceof JsonMappingException mapping) {
      for (JsonMappingException.Reference step : mapping.getPath()) {
        name = requireNonNullElse(step.getFieldName(), name);
      }
    }
    if (e instanceof InvalidFormatException wrong
        && wrong.getTargetType().getEnumConstants() instanceof JsonOutput.Keyed[] known) {
      return "no %s \"%s\" (known: %s)"
          .formatted(
              name,
              wrong.getValue(),
              Stream.of(known).map(JsonOutput.Keyed::key).collect(joining(", ")));
    }
    return name.isEmpty()
        ? "a number is out of range"
        : "\"" + name + "\" has a value of the wrong type or size";
  }

  private static int version(JsonParser in) throws IOException {
    if (!in.currentToken().isNumeric() || in.getDoubleValue() < 1) {
      throw invalid(in, "\"schemaVersion\" must be a number from 1 up");
    }
    return (int) Math.ceil(in.getDoubleValue());
  }

  static void checkVersion(int version) {
    if (version > JsonOutput.SCHEMA_VERSION) {
      throw new UsageException(
          "it has schemaVersion %s, and this isorun reads up to %s. Use a newer isorun"
              .formatted(version, JsonOutput.SCHEMA_VERSION));
    }
  }

  static Invalid invalid(JsonParser in, String problem) {
    return new Invalid("line " + in.currentTokenLocation().getLineNr() + ": " + problem);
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
    } else if (e instanceof Invalid || e instanceof CharConversionException) {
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
