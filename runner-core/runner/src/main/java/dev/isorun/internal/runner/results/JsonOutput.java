package dev.isorun.internal.runner.results;

import static dev.isorun.internal.runner.support.Escapes.wellFormed;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.RecordComponent;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes records as JSON, with a field for each component. A component that is itself a record adds
 * its fields to the same object.
 *
 * <p>Every run writes results, and starting Jackson's databind would add a seventh to the CPU time
 * of a short one. So only {@link JsonInput} uses that.
 */
public final class JsonOutput {
  public static final int SCHEMA_VERSION = 1;

  /** An enum whose names are in camel case in JSON: {@code TIMED_OUT} is {@code timedOut}. */
  interface Keyed {
    String name();

    @JsonValue
    default String key() {
      return WORD_START
          .matcher(name().toLowerCase(Locale.ROOT))
          .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
    }
  }

  private static final Pattern WORD_START = Pattern.compile("_(.)");

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          // A writer that fails must not leave what looks like a whole document.
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .build();

  private static final Map<Class<?>, RecordComponent[]> COMPONENTS = new ConcurrentHashMap<>();

  private JsonOutput() {}

  /** Writes compact UTF-8. Closing it flushes {@code out} and leaves that open. */
  public static JsonGenerator generator(OutputStream out) throws IOException {
    return FACTORY.createGenerator(out).setRootValueSeparator(null);
  }

  /** An indented file: its version, and then the fields. Flushes the stream and leaves it open. */
  static void document(OutputStream bytes, @Nullable Object... fields) throws IOException {
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    try (JsonGenerator out = generator(bytes)) {
      out.setPrettyPrinter(
          new DefaultPrettyPrinter(separators)
              .withObjectIndenter(indenter)
              .withArrayIndenter(indenter));
      out.writeStartObject();
      out.writeNumberField("schemaVersion", SCHEMA_VERSION);
      endWith(out, fields);
    }
  }

  /** One object on a line of its own, from names and values in turn. */
  public static byte[] line(@Nullable Object... fields) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream(1024);
    try (JsonGenerator out = generator(line)) {
      out.writeStartObject();
      endWith(out, fields);
    }
    return line.toByteArray();
  }

  /** Ends the outermost object and its line, after these names and values in turn. */
  private static void endWith(JsonGenerator out, @Nullable Object[] fields) throws IOException {
    for (int i = 0; i < fields.length; i += 2) {
      field(out, String.valueOf(fields[i]), fields[i + 1]);
    }
    out.writeEndObject();
    out.writeRaw('\n');
  }

  private static void field(JsonGenerator out, String name, @Nullable Object value)
      throws IOException {
    out.writeFieldName(wellFormed(name));
    value(out, value);
  }

  /** A stream becomes an array, of which only one element has to be in memory at a time. */
  public static void value(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else if (value instanceof Record record) {
      out.writeStartObject();
      components(out, record);
      out.writeEndObject();
    } else if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        field(out, String.valueOf(entry.getKey()), entry.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof List<?> items) {
      value(out, items.stream());
    } else if (value instanceof Stream<?> stream) {
      out.writeStartArray();
      for (Iterator<?> items = stream.iterator(); items.hasNext(); ) {
        value(out, items.next());
      }
      out.writeEndArray();
    } else {
      out.writeString(value instanceof Keyed keyed ? keyed.key() : wellFormed(value.toString()));
    }
  }

  /** Adds a record's fields to the object that is open. */
  private static void components(JsonGenerator out, Record record) throws IOException {
    for (RecordComponent component :
        COMPONENTS.computeIfAbsent(record.getClass(), Class::getRecordComponents)) {
      try {
        Object value = component.getAccessor().invoke(record);
        if (value instanceof Record inner) {
          components(out, inner);
        } else {
          field(out, component.getName(), value);
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot read " + component, e);
      }
    }
  }
}
