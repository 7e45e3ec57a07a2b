package dev.isorun.internal.runner.project.cmake;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * An object of CMake's JSON. A field that is missing, or of another type, counts as empty. It is
 * read without databind, whose start would show in a short run.
 */
record JsonObject(Map<String, Object> fields) {
  static final JsonObject EMPTY = new JsonObject(Map.of());

  static JsonObject parse(String text) throws IOException {
    JsonFactory factory = JsonFactory.builder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();
    try (JsonParser in = factory.createParser(text)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("it is not a JSON object");
      }
      return (JsonObject) value(in);
    }
  }

  /** An object, a list, or else the value's text. */
  private static Object value(JsonParser in) throws IOException {
    if (in.hasToken(JsonToken.START_OBJECT)) {
      Map<String, Object> fields = new HashMap<>();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        fields.put(name, value(in));
      }
      return new JsonObject(fields);
    }
    if (in.hasToken(JsonToken.START_ARRAY)) {
      List<Object> items = new ArrayList<>();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(in));
      }
      return items;
    }
    return in.getText();
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  String text(String name) {
    return fields.get(name) instanceof String text ? text : "";
  }

  double number(String name, double otherwise) {
    return text(name).isEmpty() ? otherwise : Double.parseDouble(text(name));
  }

  JsonObject object(String name) {
    return fields.get(name) instanceof JsonObject object ? object : EMPTY;
  }

  /** A single text counts as a list of one. */
  List<String> texts(String name) {
    return items(name, String.class);
  }

  List<JsonObject> objects(String name) {
    return items(name, JsonObject.class);
  }

  private <T> List<T> items(String name, Class<T> type) {
    Object value = fields.get(name);
    if (value == null) {
      return List.of();
    }
    List<?> items = value instanceof List<?> list ? list : List.of(value);
    return items.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
