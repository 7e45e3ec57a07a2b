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

  /** A change that has a name of its own, and words in place of its values. */
  static Change named(
      String key, String name, @Nullable String path, String before, String after, Runnable undo) {
    Message description =
        new Message(ProbeProtocol.CHANGE)
            .with("before", before)
            .with("after", after)
            .with("origin", ProbeProtocol.Origin.NAMED)
            .with("root", key)
            .with("name", name)
            .with("path", path);
    return new Change(key, key, description, undo);
  }

  /** Starts the description of a change between these values. */
  static Message describe(@Nullable Object before, @Nullable Object after, Memory memory) {
    String old = Values.text(before, memory);
    String now = Values.text(after, memory);
    return new Message(ProbeProtocol.CHANGE)
        .with("before", old)
        .with("after", old.equals(now) ? "another " + now : now);
  }
}
