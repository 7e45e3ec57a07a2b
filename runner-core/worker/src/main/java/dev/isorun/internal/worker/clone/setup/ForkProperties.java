package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.WorkOrder;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The system properties that differ between the forks of a shared set-up, such as Gradle's number
 * of the worker. This notes which of them the set-up uses, and gives each clone its own values.
 */
final class ForkProperties {
  private final Map<String, String> values = new HashMap<>();
  private final Set<Object> read = ConcurrentHashMap.newKeySet();
  private final Properties system = System.getProperties();
  private boolean watching;
  private volatile boolean listed;

  ForkProperties(List<String> names) {
    for (String name : names) {
      values.put(name, system.getProperty(name));
    }
  }

  /**
   * Replaces the table inside the system properties. The object itself stays, since libraries keep
   * it and use all of its methods. In Java 8 it is its own table, so that nothing can be watched.
   */
  void watch() throws IllegalAccessException {
    Field table = values.isEmpty() ? null : Internals.findField(Properties.class, "map");
    if (table != null) {
      table.set(system, new WatchedTable((Map<?, ?>) table.get(system)));
      watching = true;
    }
  }

  /** Adds those to the greeting that the set-up has read or changed, or may have unseen. */
  void report(Message greeting) {
    boolean allSeen = watching && System.getProperties() == system;
    for (String name : values.keySet()) {
      if (!allSeen || read.contains(name) || !Objects.equals(values.get(name), system.get(name))) {
        greeting.with("property", name);
      }
    }
    greeting.with("allProperties", listed);
  }

  /** A clone with the set-up's own value keeps whatever the set-up has made of that. */
  void adopt(WorkOrder clone) {
    if (values.isEmpty()) {
      return;
    }
    for (Map.Entry<String, String> own : clone.setup().pairs("property").entrySet()) {
      if (values.containsKey(own.getKey()) && !own.getValue().equals(values.get(own.getKey()))) {
        System.setProperty(own.getKey(), own.getValue());
      }
    }
  }

  @SuppressWarnings("serial") // Properties serializes the entries, and not their table.
  private final class WatchedTable extends ConcurrentHashMap<Object, Object> {
    WatchedTable(Map<?, ?> entries) {
      super(entries);
    }

    @Override
    public @Nullable Object get(Object name) {
      if (values.containsKey(name)) {
        read.add(name);
      }
      return super.get(name);
    }

    @Override
    public Set<Map.Entry<Object, Object>> entrySet() {
      listed = true;
      return super.entrySet();
    }

    @Override
    public void forEach(BiConsumer<? super Object, ? super Object> action) {
      listed = true;
      super.forEach(action);
    }
  }
}
