package dev.isorun.internal.worker.state;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One way to see an object as a list of members, such as its fields or its entries. An object can
 * have several: a subclass of HashMap has entries and fields of its own.
 */
abstract class Shape {
  /** The members of an object at one moment. Keys identify them within one JVM. */
  static final class Members {
    final @Nullable Object[] keys;
    final @Nullable Object[] values;

    Members(@Nullable Object[] keys, @Nullable Object[] values) {
      this.keys = keys;
      this.values = values;
    }
  }

  /** Receives one member that differs. Either value may be {@link Values#ABSENT}. */
  interface Differences {
    void add(@Nullable Object key, @Nullable Object before, @Nullable Object after, Runnable undo);
  }

  abstract Members read(Object object);

  /** How a path goes on to this member, as {@code [0]}, {@code .name} or {@code ["key"]}. */
  String step(@Nullable Object key) {
    return "[" + key + "]";
  }

  /** Writing {@link Values#ABSENT} removes the member. */
  abstract void write(Object object, @Nullable Object key, @Nullable Object value);

  /** Whether members come and go, so that their number is worth showing. */
  boolean isContainer() {
    return false;
  }

  /** By position, which suits members that are always the same. */
  void compare(Object object, Members before, Members after, Differences found) {
    for (int i = 0; i < before.values.length; i++) {
      Object key = before.keys[i];
      Object old = before.values[i];
      if (!Values.same(old, after.values[i])) {
        found.add(key, old, after.values[i], () -> write(object, key, old));
      }
    }
  }

  /** The keys 0, 1, 2 and so on. */
  static Object[] indices(int count) {
    return IntStream.range(0, count).boxed().toArray();
  }
}
