package dev.isorun.internal.runner.order.state;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a probe saw at one moment, by the names of the roots. */
public record Snapshot(Map<String, Root> roots) {
  static final Snapshot EMPTY = new Snapshot(Map.of());
  static final String PROPERTY = "property:";

  /** The path of a root's own value. */
  static final String SELF = "$";

  /** One value beneath a root. {@code code} is as in {@link ProbeProtocol}. */
  record Value(String parent, String text, String code) {}

  /**
   * A static field, or with no {@code owner} a piece of JVM-wide state.
   *
   * @param values by path, nearest first
   */
  record Root(
      @Nullable String owner, boolean isFinal, boolean replaced, Map<String, Value> values) {
    @Nullable String text(String path) {
      Value value = values.get(path);
      return value == null ? null : value.text();
    }

    /** The paths at which they differ, nearest first, less those beneath another. */
    List<String> differences(Root other) {
      Map<String, Value> all = new LinkedHashMap<>(values);
      other.values.forEach(all::putIfAbsent);
      Set<String> differing = new HashSet<>();
      List<String> outermost = new ArrayList<>();
      all.forEach(
          (path, value) -> {
            if (differing.contains(value.parent())) {
              differing.add(path);
            } else if (!Objects.equals(text(path), other.text(path))) {
              differing.add(path);
              outermost.add(path);
            }
          });
      return outermost;
    }
  }

  /** Empty if the probe did not get to write it. */
  static Snapshot read(Path file) {
    Map<String, Root> roots = new LinkedHashMap<>();
    try (Stream<String> lines = Files.lines(file)) {
      lines.map(Message::decode).forEach(line -> roots.put(line.get("name"), root(line)));
      return new Snapshot(roots);
    } catch (IOException e) {
      return EMPTY;
    }
  }

  private static Root root(Message line) {
    Map<String, Value> values = new LinkedHashMap<>();
    List<String> words = line.all("value");
    for (int i = 0; i < words.size(); i += 4) {
      values.put(words.get(i), new Value(words.get(i + 1), words.get(i + 2), words.get(i + 3)));
    }
    return new Root(line.find("class"), line.flag("final"), line.flag("replaced"), values);
  }

  /** Null for a field of a class that was not initialized. */
  @Nullable Root find(String name) {
    if (roots.isEmpty() || roots.containsKey(name) || !name.startsWith(PROPERTY)) {
      return roots.get(name);
    }
    return new Root(null, false, false, Map.of(SELF, new Value("", "unset", "unset:")));
  }

  /** The classes that were initialized and have static fields. */
  Set<String> classes() {
    Set<String> classes = new TreeSet<>();
    roots.values().stream().map(Root::owner).filter(Objects::nonNull).forEach(classes::add);
    return classes;
  }

  /** The system properties. */
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    roots.forEach(
        (name, root) -> {
          String code = requireNonNull(root.values().get(SELF)).code();
          if (name.startsWith(PROPERTY)) {
            properties.put(
                name.substring(PROPERTY.length()), code.substring(code.indexOf(':') + 1));
          }
        });
    return properties;
  }
}
