package dev.isorun.internal.worker.clone;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notices system properties that change in a clone after its template has read them. The runner
 * gives no clone to a test that it can see doing so, but it cannot see into libraries.
 */
public final class LateSettings {
  /** What the templates of this process have read. It is empty in a fresh JVM. */
  private static final Set<String> READ = new LinkedHashSet<>();

  private final Map<String, @Nullable String> valuesAtStart = new LinkedHashMap<>();

  /** Call before any of the project's code runs. */
  public LateSettings() {
    for (String name : READ) {
      valuesAtStart.put(name, System.getProperty(name));
    }
  }

  public static void watch(Collection<String> properties) {
    for (String name : properties) {
      // isorun itself changes this one, in each clone of a shared set-up.
      if (!name.equals("java.io.tmpdir")) {
        READ.add(name);
      }
    }
  }

  /** The names of those that have another value by now. */
  public List<String> changed() {
    List<String> names = new ArrayList<>();
    try {
      for (String name : valuesAtStart.keySet()) {
        if (!Objects.equals(valuesAtStart.get(name), System.getProperty(name))) {
          names.add(name);
        }
      }
    } catch (RuntimeException | AssertionError | LinkageError e) {
      // A test has left a security manager, or properties of its own, that hide the rest.
    }
    return names;
  }
}
