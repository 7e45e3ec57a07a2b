package dev.isorun.internal.worker.touch;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's copy of the environment, behind {@code System.getenv} and {@code ProcessBuilder}. Its
 * keys and values are of the JDK's own two classes. Libraries change it by reflection.
 */
@SuppressWarnings("serial") // Its keys cannot be serialized.
public final class WatchedVariables extends HashMap<Object, Object> {
  private static final String OWNER = "java.lang.ProcessEnvironment";

  /** Is read beside {@link SettingWatch#ALL} by code that sees more than the names. */
  private static final String ALL_VALUES = "=";

  private final SettingWatch watch;
  private volatile boolean used;

  private WatchedVariables(Map<?, ?> entries, SettingWatch watch) {
    super(entries);
    this.watch = watch;
  }

  static void install(SettingWatch watch) throws ReflectiveOperationException {
    Object view = System.getenv();
    Class<?> owner = Class.forName(OWNER);
    Field copy = owner.getDeclaredField("theEnvironment");
    Object watched =
        new WatchedVariables((Map<?, ?>) RecorderLibrary.swap(owner, copy, null), watch);
    RecorderLibrary.swap(owner, copy, watched);
    Object asText = RecorderLibrary.swap(view, view.getClass().getDeclaredField("m"), null);
    RecorderLibrary.swap(asText, asText.getClass().getDeclaredField("m"), watched);
  }

  /** The method that makes a {@code Variable} or a {@code Value} of its bytes. */
  public static Method factory(String nested) throws ReflectiveOperationException {
    Method method = Class.forName(OWNER + "$" + nested).getDeclaredMethod("valueOf", byte[].class);
    RecorderLibrary.open(method);
    return method;
  }

  /** The JDK would have made its copy only now, and so have seen what native code has set. */
  private void read(@Nullable Object name) {
    if (!used) {
      synchronized (this) {
        if (!used && RecorderLibrary.variableWasSet()) {
          copyAgain();
        }
        used = true;
      }
    }
    watch.read(name);
  }

  private void copyAgain() {
    try {
      Method environ = Class.forName(OWNER).getDeclaredMethod("environ");
      RecorderLibrary.open(environ);
      byte[][] texts = (byte[][]) environ.invoke(null);
      Method name = factory("Variable");
      Method value = factory("Value");
      super.clear();
      for (int i = texts.length - 1; i > 0; i -= 2) {
        super.put(name.invoke(null, (Object) texts[i - 1]), value.invoke(null, (Object) texts[i]));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK's classes are not as expected", e);
    }
  }

  @Override
  public @Nullable Object get(@Nullable Object name) {
    read(name);
    return super.get(name);
  }

  @Override
  public boolean containsKey(@Nullable Object name) {
    return get(name) != null;
  }

  @Override
  public @Nullable Object put(Object name, Object value) {
    return watch.changed(name, super.put(name, value), value);
  }

  @Override
  public @Nullable Object remove(Object name) {
    return watch.changed(name, super.remove(name), null);
  }

  @Override
  public void clear() {
    watch.set(SettingWatch.ALL);
    super.clear();
  }

  @Override
  public int size() {
    read(SettingWatch.ALL);
    return super.size();
  }

  @Override
  public Set<Map.Entry<Object, Object>> entrySet() {
    read(SettingWatch.ALL);
    read(ALL_VALUES);
    return super.entrySet();
  }

  @Override
  public Set<Object> keySet() {
    read(SettingWatch.ALL);
    return super.keySet();
  }

  @Override
  public Collection<Object> values() {
    read(SettingWatch.ALL);
    read(ALL_VALUES);
    return super.values();
  }

  @Override
  public boolean containsValue(@Nullable Object value) {
    read(SettingWatch.ALL);
    read(ALL_VALUES);
    return super.containsValue(value);
  }

  /** For a child process, whose environment is not this one's. */
  @Override
  public Object clone() {
    return new HashMap<>(this);
  }
}
