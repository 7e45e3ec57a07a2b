package dev.isorun.internal.worker.state;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Timer;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the {@link Shape}s in which the objects of each class are seen. */
final class Shapes {
  private static final int LONGEST_LISTED_ARRAY = 32;
  private static final int LONGEST_ARRAY = 1 << 20;

  /** What the JDK's objects cache or count for themselves, and the queues of its locks. */
  private static final List<String> BOOKKEEPING =
      Arrays.asList(
          "modCount",
          "keySet",
          "entrySet",
          "hash",
          "firstWaiter",
          "lastWaiter",
          "readHolds",
          "cachedHoldCounter",
          "firstReader",
          "firstReaderHoldCount");

  /** What a thread pool's user can set. The rest follows from its threads. */
  private static final List<String> POOL_SETTINGS =
      Arrays.asList("workQueue", "corePoolSize", "maximumPoolSize", "handler", "threadFactory");

  final Closeables closeables;

  private final Memory memory;
  private final ThreadLocals locals;
  private final Map<Class<?>, List<Shape>> byClass = new HashMap<>();

  Shapes(Memory memory) {
    this.memory = memory;
    this.locals = new ThreadLocals(memory);
    this.closeables = new Closeables(memory);
  }

  Shape staticsOf(Class<?> type) {
    return new Fields(memory.staticFields(type));
  }

  /** Empty if there is nothing to look at inside it. */
  List<Shape> of(Object object) {
    Class<?> type = object.getClass();
    if (type.isArray() && !(object instanceof Object[])) {
      int length = Array.getLength(object);
      if (length > LONGEST_LISTED_ARRAY) {
        return length > LONGEST_ARRAY
            ? Collections.emptyList()
            : Collections.singletonList(new Derived(".contents", Shapes::copyOf, Shapes::copyBack));
      }
    }
    return byClass.computeIfAbsent(type, unseen -> choose(object));
  }

  private List<Shape> choose(Object sample) {
    Class<?> type = sample.getClass();
    List<Shape> shapes = new ArrayList<>();
    if (Closeables.covers(sample)) {
      shapes.add(
          new Derived(
              Closeables.STEP, closeables::stateOf, (object, value) -> closeables.reopen(object)));
    }
    if (type.isArray()) {
      shapes.add(new ArrayElements());
    } else if (!Scope.isOpaque(type) && !Values.isImmutable(type)) {
      Shape special = special(sample);
      List<Memory.Accessor> fields = new ArrayList<>(memory.instanceFields(type));
      fields.removeIf(accessor -> isHidden(accessor.field, special != null));
      if (special != null) {
        shapes.add(special);
      }
      if (sample instanceof ThreadLocal) {
        shapes.add(new Derived(".get() in other threads", locals::ofOthers, locals::restoreOthers));
      }
      if (!fields.isEmpty()) {
        shapes.add(new Fields(fields));
      }
    }
    return shapes;
  }

  /** {@code replaced} says that a special shape stands for the fields that the JDK declares. */
  private static boolean isHidden(Field field, boolean replaced) {
    Class<?> owner = field.getDeclaringClass();
    String name = field.getName();
    if (!Scope.isJdk(owner)
        || (owner == ThreadPoolExecutor.class && POOL_SETTINGS.contains(name))) {
      return false;
    }
    return replaced
        || owner == Enum.class
        || owner == Throwable.class
        || BOOKKEEPING.contains(name)
        || (owner.getName().startsWith("java.util.concurrent.locks.") && name.matches("head|tail"));
  }

  private @Nullable Shape special(Object sample) {
    if (sample instanceof ThreadLocal) {
      return new Derived(".get()", locals::own, locals::restoreOwn);
    } else if (sample instanceof Reference) {
      return new Derived(
          ".get()",
          reference -> memory.read(reference, "referent"),
          (reference, value) -> memory.write(reference, "referent", value));
    } else if (sample instanceof StringBuilder || sample instanceof StringBuffer) {
      return new Derived(
          ".toString()",
          Object::toString,
          (text, value) -> memory.call(text, "replace", 0, Integer.MAX_VALUE, value));
    } else if (sample instanceof ThreadPoolExecutor
        || sample instanceof ForkJoinPool
        || sample instanceof Timer) {
      Lifecycles lifecycles = new Lifecycles(memory);
      return new Derived(
          Lifecycles.STEP, lifecycles::of, (pool, value) -> lifecycles.restart(pool));
    }
    return Containers.shapeOf(sample.getClass(), memory);
  }

  private static Object copyOf(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    int checksum = Arrays.deepHashCode(new Object[] {copy});
    return new Values.Copy("checksum " + Integer.toHexString(checksum), copy);
  }

  private static void copyBack(Object array, @Nullable Object copy) {
    Object elements = ((Values.Copy) Objects.requireNonNull(copy)).elements;
    System.arraycopy(elements, 0, array, 0, Array.getLength(array));
  }

  private static final class Fields extends Shape {
    private final Memory.Accessor[] fields;

    Fields(List<Memory.Accessor> fields) {
      this.fields = fields.toArray(new Memory.Accessor[0]);
    }

    @Override
    Members read(Object object) {
      @Nullable Object[] values = new Object[fields.length];
      for (int i = 0; i < fields.length; i++) {
        values[i] = fields[i].get(object);
      }
      return new Members(fields, values);
    }

    @Override
    String step(@Nullable Object key) {
      return "." + ((Memory.Accessor) Objects.requireNonNull(key)).field.getName();
    }

    @Override
    void write(Object object, @Nullable Object key, @Nullable Object value) {
      ((Memory.Accessor) Objects.requireNonNull(key)).set(object, value);
    }
  }

  private static final class ArrayElements extends Shape {
    @Override
    Members read(Object array) {
      @Nullable Object[] values = new Object[Math.min(Array.getLength(array), LONGEST_ARRAY)];
      Arrays.setAll(values, index -> Array.get(array, index));
      return new Members(indices(values.length), values);
    }

    @Override
    void write(Object array, @Nullable Object key, @Nullable Object value) {
      Array.set(array, (Integer) Objects.requireNonNull(key), value);
    }
  }

  /** A single member that is computed from the object. */
  private static final class Derived extends Shape {
    private final String step;
    private final Function<Object, @Nullable Object> getter;
    private final BiConsumer<Object, @Nullable Object> setter;

    Derived(
        String step,
        Function<Object, @Nullable Object> getter,
        BiConsumer<Object, @Nullable Object> setter) {
      this.step = step;
      this.getter = getter;
      this.setter = setter;
    }

    @Override
    Members read(Object object) {
      return new Members(new Object[] {step}, new @Nullable Object[] {getter.apply(object)});
    }

    @Override
    String step(@Nullable Object key) {
      return step;
    }

    @Override
    void write(Object object, @Nullable Object key, @Nullable Object value) {
      setter.accept(object, value);
    }
  }
}
