package dev.isorun.internal.worker.state;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A place that holds one value. */
interface Slot {
  @Nullable Object get();

  /** Throws an unchecked exception if the value cannot be put there. */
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
}
