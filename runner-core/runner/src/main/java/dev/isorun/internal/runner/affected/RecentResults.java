package dev.isorun.internal.runner.affected;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A function that remembers some of its results, in bounded memory. Thread-safe. */
final class RecentResults<K, V> implements Function<K, V> {
  private static final int MOST = 20_000;

  private final Map<K, V> known = new ConcurrentHashMap<>();
  private final Function<K, V> function;

  RecentResults(Function<K, V> function) {
    this.function = function;
  }

  @Override
  public V apply(K key) {
    V result = known.get(key);
    if (result == null) {
      if (known.size() >= MOST) {
        known.clear();
      }
      result = function.apply(key);
      known.put(key, result);
    }
    return result;
  }
}
