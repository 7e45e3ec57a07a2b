package dev.isorun.internal.worker.clone;

import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records which system properties and environment variables are read. What a template has read it
 * may have cached, so the runner gives no clone of it to a test that needs another value.
 */
public final class ReadSettings {
  private static final String ENVIRONMENT = "java.lang.ProcessEnvironment";

  private final Set<String> properties = Collections.synchronizedSet(new TreeSet<>());
  private final Set<String> variables = Collections.synchronizedSet(new TreeSet<>());
  private final Set<String> earlyProperties = new TreeSet<>();
  private volatile boolean allVariables;
  private @Nullable Properties realProperties;
  private @Nullable Object realVariables;

  /** Until {@link #stop}, properties whose names {@code hidden} accepts seem to be unset. */
  public void recordProperties(Predicate<String> hidden) {
    realProperties = System.getProperties();
    System.setProperties(new RecordingProperties(realProperties, hidden));
  }

  /** Sets apart the properties read so far, which a fresh JVM too reads before any test runs. */
  public void markPropertiesEarly() {
    earlyProperties.addAll(properties);
    properties.clear();
  }

  public void addProperty(String name) {
    properties.add(name);
  }

  /** This makes the JDK copy the environment, which it otherwise does on first use. */
  public void recordVariables() throws ReflectiveOperationException {
    if (realVariables != null) {
      return;
    }
    Object real = Internals.get(System.getenv(), "m");
    @SuppressWarnings("unchecked") // It is the map behind System.getenv().
    Map<String, String> typed = (Map<String, String>) real;
    replaceVariables(new RecordingVariables(typed));
    realVariables = real;
  }

  /** Changes what the unmodifiable map wraps, so that those who hold that map are affected too. */
  private static void replaceVariables(Object map) throws ReflectiveOperationException {
    Object view = System.getenv();
    Internals.set(view, "m", map);
    for (String cached : Arrays.asList("keySet", "entrySet", "values")) {
      Internals.field(view.getClass(), cached).set(view, null);
    }
  }

  public static boolean isEnvironmentCopied() throws IOException {
    return Internals.initializedClasses().containsKey(ENVIRONMENT);
  }

  /** Returns the greeting for the runner. */
  public Message stop() throws IOException, ReflectiveOperationException {
    if (realProperties != null) {
      System.setProperties(realProperties);
    }
    if (realVariables != null
        && Internals.get(System.getenv(), "m") instanceof RecordingVariables) {
      replaceVariables(realVariables);
    }
    return new Message(CloneProtocol.FROZEN)
        .withAll("property", properties)
        .withAll("earlyProperty", earlyProperties)
        .withAll("variable", variables)
        .with("allVariables", allVariables || (realVariables == null && isEnvironmentCopied()));
  }

  /** Passes single reads and writes on, in case a library keeps this object. */
  @SuppressWarnings("serial") // It is never serialized.
  private final class RecordingProperties extends Properties {
    private final Properties real;
    private final Predicate<String> hidden;

    RecordingProperties(Properties real, Predicate<String> hidden) {
      this.real = real;
      this.hidden = hidden;
      for (String name : real.stringPropertyNames()) {
        if (!hidden.test(name)) {
          super.put(name, real.getProperty(name));
        }
      }
    }

    @Override
    public @Nullable String getProperty(String name) {
      if (hidden.test(name)) {
        return null;
      }
      properties.add(name);
      return real.getProperty(name);
    }

    @Override
    public @Nullable Object get(Object name) {
      return getProperty(name.toString());
    }

    @Override
    public boolean containsKey(Object name) {
      return get(name) != null;
    }

    @Override
    public @Nullable Object put(Object name, Object value) {
      return real.put(name, value);
    }

    @Override
    public @Nullable Object remove(Object name) {
      return real.remove(name);
    }
  }

  private final class RecordingVariables extends AbstractMap<String, String> {
    private final Map<String, String> real;

    RecordingVariables(Map<String, String> real) {
      this.real = real;
    }

    @Override
    public @Nullable String get(Object name) {
      String value = real.get(name);
      variables.add(name.toString());
      return value;
    }

    @Override
    public boolean containsKey(Object name) {
      return get(name) != null;
    }

    /** Libraries that change the environment by reflection do so through this map. */
    @Override
    public @Nullable String put(String name, String value) {
      return real.put(name, value);
    }

    @Override
    public @Nullable String remove(Object name) {
      return real.remove(name);
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
      allVariables = true;
      return real.entrySet();
    }
  }
}
