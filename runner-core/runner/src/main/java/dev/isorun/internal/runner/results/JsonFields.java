package dev.isorun.internal.runner.results;

import static dev.isorun.internal.runner.support.Escapes.wellFormed;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One JSON object, read without databind. A field of the wrong type is an error that names it. */
final class JsonFields {
  /** Well-formed JSON that says something wrong. */
  static final class Invalid extends IOException {
    private static final long serialVersionUID = 1L;

    Invalid(String message) {
      super(message);
    }
  }

  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();
  private final int line;

  private JsonFields(int line) {
    this.line = line;
  }

  /** Reads the object at whose first token the parser stands. */
  static JsonFields read(JsonParser in) throws IOException {
    JsonFields fields = new JsonFields(in.currentTokenLocation().getLineNr());
    if (in.currentToken() != JsonToken.START_OBJECT) {
      throw fields.invalid("expected an object");
    }
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      in.nextToken();
      fields.values.put(wellFormed(name), value(in));
    }
    return fields;
  }

  private static @Nullable Object value(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> read(in);
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(in));
        }
        yield items;
      }
      case VALUE_STRING -> wellFormed(in.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> in.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> null;
      default -> throw new JsonParseException(in, "expected a value");
    };
  }

  Invalid invalid(String problem) {
    return new Invalid("line " + line + ": " + problem);
  }

  boolean has(String name) {
    return values.get(name) != null;
  }

  private <T> @Nullable T get(String name, Class<T> type, String expected) throws Invalid {
    Object value = values.get(name);
    if (value != null && !type.isInstance(value)) {
      throw invalid("\"" + name + "\" must be " + expected);
    }
    return type.cast(value);
  }

  String required(String name) throws Invalid {
    String text = optional(name);
    if (text == null || text.isEmpty()) {
      throw invalid("\"" + name + "\" is missing");
    }
    return text;
  }

  @Nullable String optional(String name) throws Invalid {
    return get(name, String.class, "a string");
  }

  String text(String name, String absent) throws Invalid {
    String text = optional(name);
    return text == null ? absent : text;
  }

  <T> T oneOf(String name, T[] choices, Function<T, String> keyOf) throws Invalid {
    String key = required(name);
    for (T choice : choices) {
      if (keyOf.apply(choice).equals(key)) {
        return choice;
      }
    }
    List<String> known = Arrays.stream(choices).map(keyOf).toList();
    throw invalid("no " + name + " \"" + key + "\" (known: " + String.join(", ", known) + ")");
  }

  boolean flag(String name, boolean absent) throws Invalid {
    Boolean flag = get(name, Boolean.class, "true or false");
    return flag == null ? absent : flag;
  }

  @Nullable Long optionalLong(String name) throws Invalid {
    Number number = get(name, Number.class, "a whole number");
    if (number == null) {
      return null;
    }
    if (number.doubleValue() != (double) number.longValue()) {
      throw invalid("\"" + name + "\" must be a whole number, not " + number);
    }
    return number.longValue();
  }

  @Nullable Integer optionalInt(String name) throws Invalid {
    Long number = optionalLong(name);
    if (number == null) {
      return null;
    }
    if (number.longValue() != number.intValue()) {
      throw invalid("\"" + name + "\" is out of range: " + number);
    }
    return number.intValue();
  }

  long millis(String name) throws Invalid {
    Long number = optionalLong(name);
    return number == null ? 0 : number;
  }

  int integer(String name, int absent) throws Invalid {
    Integer number = optionalInt(name);
    return number == null ? absent : number;
  }

  JsonFields object(String name) throws Invalid {
    JsonFields fields = get(name, JsonFields.class, "an object");
    if (fields == null) {
      throw invalid("\"" + name + "\" is missing");
    }
    return fields;
  }

  List<String> strings(String name) throws Invalid {
    return list(name, String.class, "an array of strings");
  }

  List<JsonFields> objects(String name) throws Invalid {
    return list(name, JsonFields.class, "an array of objects");
  }

  private <T> List<T> list(String name, Class<T> type, String expected) throws Invalid {
    List<?> items = get(name, List.class, expected);
    if (items == null) {
      return List.of();
    }
    List<T> typed = new ArrayList<>(items.size());
    for (Object item : items) {
      if (!type.isInstance(item)) {
        throw invalid("\"" + name + "\" must be " + expected);
      }
      typed.add(type.cast(item));
    }
    return typed;
  }

  /** An object whose values are strings or null. */
  Map<String, @Nullable String> variables(String name) throws Invalid {
    Map<String, @Nullable String> variables = new LinkedHashMap<>();
    if (has(name)) {
      JsonFields fields = object(name);
      for (String key : fields.values.keySet()) {
        variables.put(key, fields.optional(key));
      }
    }
    return variables;
  }
}
