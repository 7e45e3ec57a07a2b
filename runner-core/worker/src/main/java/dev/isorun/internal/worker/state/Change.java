package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import org.jspecify.annotations.Nullable;

/** One value that differs from what it was before the suspects ran. */
final class Change {
  /** Identifies it across JVMs. */
  final String key;

  /** The key of the container that it is an entry of, or else its own. */
  final String unit;

  /** A {@link ProbeProtocol#CHANGE}. */
  final Message description;

  final Runnable undo;

  Change(String key, String unit, Message description, Runnable undo) {
    this.key = key;
    this.unit = unit;
    this.description = description.with("key", key).with("unit", unit);
    this.undo = undo;
  }

  /** A change that has a name of its own. {@code values} are from {@link #describe}. */
  static Change named(
      ProbeProtocol.Origin origin, String key, String name, Message values, Runnable undo) {
    return new Change(
        key, key, values.with("origin", origin).with("root", key).with("name", name), undo);
  }

  /** Starts the description of a change that has words in place of its values. */
  static Message describe(String before, String after) {
    return new Message(ProbeProtocol.CHANGE).with("before", before).with("after", after);
  }

  /** Starts the description of a change between these values. */
  static Message describe(@Nullable Object before, @Nullable Object after, Memory memory) {
    String old = Values.text(before, memory);
    String now = Values.text(after, memory);
    return describe(old, old.equals(now) ? "another " + now : now);
  }
}
