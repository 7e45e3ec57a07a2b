package dev.isorun.internal.worker.state;

import java.lang.reflect.Array;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A place that holds one value. */
interface Slot {
  @Nullable Object get();

  void set(@Nullable Object value);

  static Slot of(Supplier<@Nullable Object> getter, Consumer<@Nullable Object> setter) {
    return new Slot() {
      @Override
      public @Nullable Object get() {
        return getter.get();
      }

      @Override
      public void set(@Nullable Object value) {
        setter.accept(value);
      }
    };
  }

  static Slot element(Object array, int index) {
    return of(() -> Array.get(array, index), value -> Array.set(array, index, value));
  }
}
