package dev.isorun.internal.worker.state;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every field and array that a root reaches, as it is now, to be written back in place later. */
final class Capture {
  private static final int MAX_OBJECTS = 100_000;
  private static final int LONGEST_ARRAY = 1 << 22;

  private final Memory memory;
  private final List<Runnable> undo = new ArrayList<>();
  private final Deque<Object> waiting = new ArrayDeque<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private boolean whole = true;

  Capture(Root root, Memory memory) {
    this.memory = memory;
    Object value = root.slot.get();
    keep(root.slot, true);
    if (root.field == null) {
      return;
    }
    if (value != null && root.declares(value)) {
      waiting.add(value);
    }
    for (int done = 0; !waiting.isEmpty() && done < MAX_OBJECTS; done++) {
      keepContents(waiting.remove());
    }
    whole &= waiting.isEmpty();
  }

  /** Returns whether it had all been within the bounds. */
  boolean restore() {
    undo.forEach(Runnable::run);
    return whole;
  }

  private void keepContents(Object object) {
    if (object.getClass().isArray()) {
      keepArray(object);
    } else if (object instanceof ThreadLocal) {
      keep(memory.slot((ThreadLocal<?>) object), true);
    } else {
      for (Field field : memory.instanceFields(object.getClass())) {
        // A reference's own fields belong to the garbage collector.
        if (!field.getDeclaringClass().getName().startsWith("java.lang.ref.")) {
          keep(memory.slot(object, field), !field.getType().isPrimitive());
        } else if (field.getName().equals("referent")) {
          follow(memory.slot(object, field).get());
        }
      }
    }
  }

  private void keepArray(Object array) {
    int length = Array.getLength(array);
    if (length > LONGEST_ARRAY) {
      whole = false;
      return;
    }
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    undo.add(() -> System.arraycopy(copy, 0, array, 0, length));
    if (copy instanceof Object[]) {
      for (Object element : (Object[]) copy) {
        follow(element);
      }
    }
  }

  private void keep(Slot slot, boolean reference) {
    Object value = slot.get();
    undo.add(
        () -> {
          if (reference ? slot.get() != value : !Objects.equals(slot.get(), value)) {
            slot.set(value);
          }
        });
    follow(value);
  }

  private void follow(@Nullable Object value) {
    if (value != null && !Values.isSimple(value) && !Values.isOpaque(value) && seen.add(value)) {
      waiting.add(value);
    }
  }
}
