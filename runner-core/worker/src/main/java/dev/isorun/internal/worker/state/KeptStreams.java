package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the log handlers that go on writing to what was {@code System.out} or {@code System.err}
 * when they were made, so that a later test cannot capture what they write. Undoing that has them
 * follow the standard stream.
 */
final class KeptStreams {
  private static final String PREFIX = "stream:";

  /** From a handler through its writers, encoders and buffers. */
  private static final int MOST_STEPS = 6;

  private final Memory memory;
  private final List<Change> changes = new ArrayList<>();

  private KeptStreams(Memory memory) {
    this.memory = memory;
  }

  static boolean isKey(String key) {
    return key.startsWith(PREFIX);
  }

  static List<Change> changes(Memory memory) {
    KeptStreams streams = new KeptStreams(memory);
    for (Setting setting : NamedState.loggers(memory)) {
      for (Object handler : NamedState.elementsOf(setting.slot.get())) {
        streams.add(setting, handler);
      }
    }
    return streams.changes;
  }

  private void add(Setting handlers, Object handler) {
    List<Slot> slots = new ArrayList<>();
    collect(handler, MOST_STEPS, slots);
    if (slots.isEmpty()) {
      return;
    }
    // Log4j's appenders say which stream they are for.
    Object target = memory.read(handler, "target");
    boolean toOut =
        (target instanceof String || target instanceof Enum)
            && target.toString().matches("(?i).*out");
    String stream = toOut ? "System.out" : "System.err";
    PrintStream following = new PrintStream(new Following(toOut), true);
    Message values =
        Change.describe("the test's " + stream, "an earlier " + stream)
            .with("path", handlers.part + "[" + handler.getClass().getSimpleName() + "]");
    String key = PREFIX + handlers.key() + " " + handler.getClass().getName();
    Runnable undo = () -> slots.forEach(slot -> slot.set(following));
    changes.add(Change.named(ProbeProtocol.Origin.NAMED, key, handlers.name, values, undo));
  }

  private void collect(Object owner, int steps, List<Slot> slots) {
    for (Memory.Accessor field : memory.instanceFields(owner.getClass())) {
      Object value = field.get(owner);
      if (value instanceof PrintStream) {
        if (field.field.getType().isAssignableFrom(PrintStream.class)) {
          slots.add(Slot.of(() -> field.get(owner), other -> field.set(owner, other)));
        }
      } else if (value != null && value != owner && steps > 1 && leadsToStream(value)) {
        collect(value, steps - 1, slots);
      }
    }
  }

  private static boolean leadsToStream(Object value) {
    return value instanceof OutputStream
        || value instanceof Writer
        || value.getClass().getName().endsWith("StreamManager");
  }

  /** Writes to whatever a standard stream is at that moment. */
  private static final class Following extends OutputStream {
    private final boolean toOut;

    Following(boolean toOut) {
      this.toOut = toOut;
    }

    private PrintStream current() {
      return toOut ? System.out : System.err;
    }

    @Override
    public void write(int value) {
      current().write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      current().write(bytes, offset, length);
    }

    @Override
    public void flush() {
      current().flush();
    }
  }
}
