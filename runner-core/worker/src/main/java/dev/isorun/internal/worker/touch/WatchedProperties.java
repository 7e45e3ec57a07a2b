package dev.isorun.internal.worker.touch;

import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stands in for a {@link Properties} in Java 8. A copy of it is a plain one. */
@SuppressWarnings({"serial", "UnsynchronizedOverridesSynchronized"}) // Each passes the call on.
final class WatchedProperties extends Properties {
  private final SettingWatch watch;

  WatchedProperties(Properties entries, SettingWatch watch) {
    this.watch = watch;
    for (Map.Entry<Object, Object> entry : entries.entrySet()) {
      super.put(entry.getKey(), entry.getValue());
    }
  }

  @Override
  public @Nullable String getProperty(String name) {
    watch.read(name);
    return super.getProperty(name);
  }

  @Override
  public @Nullable Object get(Object name) {
    watch.read(name);
    return super.get(name);
  }

  @Override
  public boolean containsKey(Object name) {
    return get(name) != null;
  }

  @Override
  public @Nullable Object put(Object name, Object value) {
    return watch.changed(name, super.put(name, value), value);
  }

  @Override
  public synchronized @Nullable Object putIfAbsent(Object name, Object value) {
    Object old = get(name);
    return old != null ? old : put(name, value);
  }

  @Override
  public @Nullable Object remove(Object name) {
    return watch.changed(name, super.remove(name), null);
  }

  @Override
  public boolean remove(Object name, Object value) {
    return super.remove(watch.updated(name), value);
  }

  @Override
  public @Nullable Object replace(Object name, Object value) {
    return super.replace(watch.updated(name), value);
  }

  @Override
  public boolean replace(Object name, Object old, Object value) {
    return super.replace(watch.updated(name), old, value);
  }

  @Override
  public void replaceAll(BiFunction<? super Object, ? super Object, ?> values) {
    watch.updated(SettingWatch.ALL);
    super.replaceAll(values);
  }

  @Override
  public Object computeIfAbsent(Object name, Function<? super Object, ?> value) {
    return super.computeIfAbsent(watch.updated(name), value);
  }

  @Override
  public Object computeIfPresent(Object name, BiFunction<? super Object, ? super Object, ?> value) {
    return super.computeIfPresent(watch.updated(name), value);
  }

  @Override
  public Object compute(Object name, BiFunction<? super Object, ? super Object, ?> value) {
    return super.compute(watch.updated(name), value);
  }

  @Override
  public Object merge(
      Object name, Object value, BiFunction<? super Object, ? super Object, ?> how) {
    return super.merge(watch.updated(name), value, how);
  }

  @Override
  public void clear() {
    watch.set(SettingWatch.ALL);
    super.clear();
  }

  private <T> T listed(T all) {
    watch.read(SettingWatch.ALL);
    return all;
  }

  @Override
  public Enumeration<Object> keys() {
    return listed(super.keys());
  }

  @Override
  public Set<Object> keySet() {
    return listed(super.keySet());
  }

  @Override
  public Collection<Object> values() {
    return listed(super.values());
  }

  @Override
  public Set<Map.Entry<Object, Object>> entrySet() {
    return listed(super.entrySet());
  }

  @Override
  public void forEach(BiConsumer<? super Object, ? super Object> action) {
    super.forEach(listed(action));
  }

  @Override
  public Object clone() {
    Properties copy = new Properties();
    copy.putAll(this);
    return copy;
  }

  private Object writeReplace() {
    return clone();
  }
}
