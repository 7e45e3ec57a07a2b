package dev.isorun.internal.worker.state;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A piece of state that is known by a name, and is read and restored through its own API. */
final class Setting {
  /** As in {@code property:user.dir} or {@code logger:ROOT}. */
  final String name;

  /** Which part of that it is, such as {@code level}. Null for the whole. */
  final @Nullable String part;

  final Slot slot;

  /** Its value for as long as it does not exist. */
  final @Nullable Object initial;

  /** Says more about it, once it is known to have changed. */
  Supplier<@Nullable String> detail = () -> null;

  /** Tells it from others of the same name: each logging library has a root logger. */
  String library = "";

  Setting(String name, @Nullable String part, @Nullable Object initial, Slot slot) {
    this.name = name;
    this.part = part;
    this.initial = initial;
    this.slot = slot;
  }

  static Setting of(
      String name, Supplier<@Nullable Object> getter, Consumer<@Nullable Object> setter) {
    return new Setting(name, null, Values.UNSET, Slot.of(getter, setter));
  }

  /** One that always exists, so that its setter only gets what its getter has given. */
  @SuppressWarnings("unchecked") // The value is a T for that reason.
  static <T extends @Nullable Object> Setting typed(
      String name, @Nullable String part, Supplier<T> getter, Consumer<T> setter) {
    return new Setting(
        name, part, Values.UNSET, Slot.of(getter::get, value -> setter.accept((T) value)));
  }

  /** Something that is there or not, such as a bound socket. It can be removed, but not remade. */
  static Setting resource(String name, String state, BooleanSupplier exists, Runnable remove) {
    Object present = new Values.Copy(state, new Object[0]);
    return new Setting(
        name,
        null,
        Values.ABSENT,
        Slot.of(
            () -> exists.getAsBoolean() ? present : Values.ABSENT,
            value -> {
              if (value != Values.ABSENT) {
                throw new UnsupportedOperationException("cannot bring back " + name);
              }
              remove.run();
            }));
  }

  String key() {
    return (part == null ? name : name + " " + part) + (library.isEmpty() ? "" : " " + library);
  }
}
