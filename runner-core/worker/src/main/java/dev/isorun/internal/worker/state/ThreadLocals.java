package dev.isorun.internal.worker.state;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and restores thread locals. Never calls {@code initialValue}. */
final class ThreadLocals {
  private final Memory memory;

  ThreadLocals(Memory memory) {
    this.memory = memory;
  }

  /** The current thread's value, or {@link Values#UNSET}. */
  @Nullable Object own(Object local) {
    Reference<?> entry = entryOf(local, Thread.currentThread());
    return entry == null ? Values.UNSET : memory.read(entry, "value");
  }

  @SuppressWarnings("unchecked") // It only gets back what it held.
  void restoreOwn(Object local, @Nullable Object value) {
    if (value == Values.UNSET) {
      ((ThreadLocal<?>) local).remove();
    } else {
      ((ThreadLocal<@Nullable Object>) local).set(value);
    }
  }

  /** Each other thread that has a value, such as a pool's, followed by that value. */
  Object ofOthers(Object local) {
    List<@Nullable Object> pairs = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    for (Thread thread : Threads.others()) {
      Reference<?> entry = entryOf(local, thread);
      if (entry != null) {
        Object value = memory.read(entry, "value");
        pairs.add(thread);
        pairs.add(value);
        texts.add(Values.text(value, memory));
      }
    }
    return pairs.isEmpty()
        ? Values.UNSET
        : new Values.Copy(String.join(", ", texts), pairs.toArray());
  }

  /** A thread treats an entry without a key as absent, and removes it by itself. */
  void restoreOthers(Object local, @Nullable Object earlier) {
    List<Object> pairs = Arrays.asList(NamedState.elementsOf(earlier));
    for (Thread thread : Threads.others()) {
      Reference<?> entry = entryOf(local, thread);
      int at = 0;
      while (at < pairs.size() && pairs.get(at) != thread) {
        at += 2;
      }
      if (entry != null && at < pairs.size()) {
        memory.write(entry, "value", pairs.get(at + 1));
      } else if (entry != null) {
        entry.clear();
      }
    }
  }

  private @Nullable Reference<?> entryOf(Object local, Thread thread) {
    String name =
        local instanceof InheritableThreadLocal ? "inheritableThreadLocals" : "threadLocals";
    Object[] table = (Object[]) memory.read(thread, name, "table");
    for (Object entry : table == null ? new Object[0] : table) {
      if (entry != null && ((Reference<?>) entry).get() == local) {
        return (Reference<?>) entry;
      }
    }
    return null;
  }
}
