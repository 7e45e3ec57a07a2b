package dev.isorun.internal.worker.clone;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Notices system properties that change in a clone after its template has read them. The runner
 * gives no clone to a test that it can see doing so, but it cannot see into libraries.
 */
public final class LateSettings {
  /** What the templates of this process have read. It is empty in a fresh JVM. */
  private static final List<String> READ = new ArrayList<>();

  private final List<@Nullable String> valuesAtStart = new ArrayList<>();

  /** Call before any of the project's code runs. */
  public LateSettings() {
    for (String name : READ) {
      valuesAtStart.add(System.getProperty(name));
    }
  }

  static void watch(Collection<String> properties) {
    for (String name : properties) {
      // isorun itself changes this one, in each clone of a shared set-up.
      if (!name.equals("java.io.tmpdir") && !READ.contains(name)) {
        READ.add(name);
      }
    }
  }

  /** The names of those that have another value by now. */
  public List<String> changed() {
    List<String> names = new ArrayList<>();
    try {
      for (int i = 0; i < valuesAtStart.size(); i++) {
        if (!Objects.equals(valuesAtStart.get(i), System.getProperty(READ.get(i)))) {
          names.add(READ.get(i));
        }
      }
    } catch (RuntimeException | AssertionError | LinkageError e) {
      // A test has left a security manager, or properties of its own, that hide the rest.
    }
    return names;
  }
}
