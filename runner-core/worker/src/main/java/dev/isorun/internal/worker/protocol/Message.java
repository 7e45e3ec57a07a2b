package dev.isorun.internal.worker.protocol;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line that isorun's processes exchange or keep: a type, then named values, of which a name may
 * repeat. The line is ASCII, so that every Java string survives it, in any locale.
 *
 * <p>The jars that run inside Maven and Gradle carry a copy of this class, so it uses no other.
 */
public final class Message {
  private final String type;
  private final List<String> fields = new ArrayList<>();

  public Message(String type) {
    this.type = type;
  }

  public String type() {
    return type;
  }

  /** Adds a value, unless it is null. */
  public Message with(String name, @Nullable Object value) {
    if (value != null) {
      fields.add(name);
      fields.add(value.toString());
    }
    return this;
  }

  public Message withAll(String name, Iterable<?> values) {
    for (Object value : values) {
      with(name, value);
    }
    return this;
  }

  /** Adds one of the {@link #pairs} of this name. */
  public Message withPair(String name, Object key, Object value) {
    return with(name, key).with(name, value);
  }

  /** Adds pairs, which {@link #pairs} reads back. */
  public Message withPairs(String name, Map<String, String> pairs) {
    for (Map.Entry<String, String> pair : pairs.entrySet()) {
      withPair(name, pair.getKey(), pair.getValue());
    }
    return this;
  }

  public @Nullable String find(String name) {
    for (int i = 0; i < fields.size(); i += 2) {
      if (fields.get(i).equals(name)) {
        return fields.get(i + 1);
      }
    }
    return null;
  }

  public String get(String name) {
    String value = find(name);
    if (value == null) {
      throw new IllegalArgumentException("no " + name + " in " + this);
    }
    return value;
  }

  public long number(String name) {
    return Long.parseLong(get(name));
  }

  public boolean flag(String name) {
    return "true".equals(find(name));
  }

  public List<String> all(String name) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < fields.size(); i += 2) {
      if (fields.get(i).equals(name)) {
        values.add(fields.get(i + 1));
      }
    }
    return values;
  }

  public Map<String, String> pairs(String name) {
    Map<String, String> pairs = new LinkedHashMap<>();
    List<String> values = all(name);
    for (int i = 0; i < values.size(); i += 2) {
      pairs.put(values.get(i), values.get(i + 1));
    }
    return pairs;
  }

  /** The line, with its line feed. */
  public byte[] encode() {
    return toString().concat("\n").getBytes(StandardCharsets.ISO_8859_1);
  }

  @Override
  public String toString() {
    StringBuilder line = new StringBuilder(type);
    for (String field : fields) {
      line.append('\t');
      for (int i = 0; i < field.length(); i++) {
        char c = field.charAt(i);
        if (c >= ' ' && c <= '~' && c != '\\') {
          line.append(c);
        } else {
          line.append('\\').append(Integer.toHexString(0x10000 | c), 1, 5);
        }
      }
    }
    return line.toString();
  }

  /**
   * Reads a line that has no line feed.
   *
   * @throws IllegalArgumentException if {@link #encode} did not write it
   */
  public static Message decode(String line) {
    String[] parts = line.split("\t", -1);
    if (parts.length % 2 == 0) {
      throw new IllegalArgumentException("a name without a value in " + line);
    }
    Message message = new Message(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      message.fields.add(unescape(parts[i]));
    }
    return message;
  }

  private static String unescape(String field) {
    StringBuilder text = new StringBuilder();
    int from = 0;
    for (int at = field.indexOf('\\'); at >= 0; at = field.indexOf('\\', from)) {
      if (at + 5 > field.length()) {
        throw new IllegalArgumentException("a cut escape in " + field);
      }
      text.append(field, from, at);
      from = at + 5;
      text.append((char) Integer.parseInt(field.substring(at + 1, from), 16));
    }
    return from == 0 ? field : text.append(field, from, field.length()).toString();
  }
}
