package dev.isorun.internal.worker.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's maps, sets and lists, seen by their contents: their tables depend on hash codes, and
 * mean nothing to a user. Reading one calls no method of its elements.
 */
final class Containers {
  private static final Pattern KNOWN =
      Pattern.compile(
          "java\\.util\\.((Linked|Weak|Identity)?HashMap|TreeMap|EnumMap|Hashtable|Properties"
              + "|ArrayList|LinkedList|ArrayDeque|Vector|PriorityQueue|(LinkedHash|Hash|Tree)Set"
              + "|(Regular|Jumbo)EnumSet|Arrays\\$ArrayList"
              + "|ImmutableCollections\\$(List|Set|Map)(\\d+|N)"
              + "|concurrent\\.(Concurrent(HashMap|SkipList(Map|Set)|LinkedQueue|LinkedDeque)"
              + "|CopyOnWriteArray(List|Set)|(Linked|Array|Priority)Blocking(Queue|Deque)"
              + "|ScheduledThreadPoolExecutor\\$DelayedWorkQueue))");

  private Containers() {}

  /** Null for any other class, and for a subclass that has its own way to list its contents. */
  static @Nullable Shape shapeOf(Class<?> type, Memory memory) {
    boolean isMap = Map.class.isAssignableFrom(type);
    if (!isMap && !Collection.class.isAssignableFrom(type)) {
      return null;
    }
    for (Class<?> own = type; own != null; own = own.getSuperclass()) {
      if (KNOWN.matcher(own.getName()).matches()) {
        return isMap
            ? new Entries(memory)
            : Set.class.isAssignableFrom(type) ? new Elements(memory) : new Sequence();
      }
      if (overridesListing(own)) {
        return null;
      }
    }
    return null;
  }

  private static boolean overridesListing(Class<?> type) {
    try {
      return Arrays.stream(type.getDeclaredMethods())
          .anyMatch(method -> method.getName().matches("entrySet|iterator|toArray|size"));
    } catch (LinkageError e) {
      return true;
    }
  }

  /** The container behind an unmodifiable, synchronized or set view. */
  static Object unwrap(Object value, Memory memory) {
    String type = value.getClass().getName();
    if (type.startsWith("java.util.Collections$")
        || type.equals("java.util.concurrent.ConcurrentHashMap$KeySetView")) {
      for (String name : Arrays.asList("m", "c", "map")) {
        Object inner = memory.read(value, name);
        if (inner != null) {
          return unwrap(inner, memory);
        }
      }
    }
    return value;
  }

  /** Makes any value a hash key without calling its own methods. */
  private static final class Identity {
    private final @Nullable Object value;

    Identity(@Nullable Object value) {
      this.value = value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Identity && Values.same(value, ((Identity) other).value);
    }

    @Override
    public int hashCode() {
      return Values.isPlain(value) ? Objects.hashCode(value) : System.identityHashCode(value);
    }
  }

  /** A container whose members are found by their keys. */
  private abstract static class Keyed extends Shape {
    private final Memory memory;

    Keyed(Memory memory) {
      this.memory = memory;
    }

    @Override
    String step(@Nullable Object key) {
      return "[" + Values.text(key, memory) + "]";
    }

    @Override
    boolean isContainer() {
      return true;
    }

    @Override
    void compare(Object object, Members before, Members after, Differences found) {
      Map<Identity, @Nullable Object> left = new LinkedHashMap<>();
      for (int i = 0; i < before.keys.length; i++) {
        left.put(new Identity(before.keys[i]), before.values[i]);
      }
      for (int i = 0; i < after.keys.length; i++) {
        Object key = after.keys[i];
        Identity identity = new Identity(key);
        Object old = left.containsKey(identity) ? left.remove(identity) : Values.ABSENT;
        if (!Values.same(old, after.values[i])) {
          found.add(key, old, after.values[i], () -> write(object, key, old));
        }
      }
      left.forEach(
          (key, old) ->
              found.add(key.value, old, Values.ABSENT, () -> write(object, key.value, old)));
    }
  }

  private static final class Entries extends Keyed {
    Entries(Memory memory) {
      super(memory);
    }

    @Override
    Members read(Object object) {
      List<@Nullable Object> keys = new ArrayList<>();
      List<@Nullable Object> values = new ArrayList<>();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) object).entrySet()) {
        keys.add(entry.getKey());
        values.add(entry.getValue());
      }
      return new Members(keys.toArray(), values.toArray());
    }

    @Override
    @SuppressWarnings("unchecked") // It only gets back what it held.
    void write(Object object, @Nullable Object key, @Nullable Object value) {
      Map<@Nullable Object, @Nullable Object> map =
          (Map<@Nullable Object, @Nullable Object>) object;
      if (value == Values.ABSENT) {
        map.remove(key);
      } else {
        map.put(key, value);
      }
    }
  }

  private static final class Elements extends Keyed {
    Elements(Memory memory) {
      super(memory);
    }

    @Override
    Members read(Object object) {
      Object[] elements = ((Set<?>) object).toArray();
      return new Members(elements, elements);
    }

    @Override
    void write(Object object, @Nullable Object key, @Nullable Object value) {
      if (value == Values.ABSENT) {
        collection(object).remove(key);
      } else {
        collection(object).add(value);
      }
    }
  }

  /** A list or a queue. */
  private static final class Sequence extends Shape {
    @Override
    Members read(Object object) {
      Object[] elements = ((Collection<?>) object).toArray();
      return new Members(indices(elements.length), elements);
    }

    @Override
    boolean isContainer() {
      return true;
    }

    @Override
    void write(Object object, @Nullable Object key, @Nullable Object value) {
      int index = (Integer) Objects.requireNonNull(key);
      if (value == Values.ABSENT) {
        remove(object, read(object).values[index]);
      } else {
        ((List<@Nullable Object>) collection(object)).set(index, value);
      }
    }

    /** An insertion shifts the later elements, which must not count as changes of their own. */
    @Override
    void compare(Object object, Members before, Members after, Differences found) {
      if (object instanceof List && before.values.length == after.values.length) {
        super.compare(object, before, after, found);
        return;
      }
      for (int index : onlyIn(after, before)) {
        Object added = after.values[index];
        found.add(index, Values.ABSENT, added, () -> remove(object, added));
      }
      for (int index : onlyIn(before, after)) {
        Object removed = before.values[index];
        found.add(index, removed, Values.ABSENT, () -> insert(object, index, removed));
      }
    }

    private static List<Integer> onlyIn(Members some, Members others) {
      Map<Identity, Integer> unmatched = new HashMap<>();
      for (Object value : others.values) {
        unmatched.merge(new Identity(value), 1, Integer::sum);
      }
      List<Integer> indices = new ArrayList<>();
      for (int i = 0; i < some.values.length; i++) {
        if (unmatched.merge(new Identity(some.values[i]), -1, Integer::sum) < 0) {
          indices.add(i);
        }
      }
      return indices;
    }

    private static void insert(Object object, int index, @Nullable Object element) {
      Collection<@Nullable Object> elements = collection(object);
      if (elements instanceof List) {
        ((List<@Nullable Object>) elements).add(Math.min(index, elements.size()), element);
      } else {
        elements.add(element);
      }
    }

    private static void remove(Object object, @Nullable Object element) {
      if (object instanceof List) {
        List<?> list = (List<?>) object;
        for (int i = list.size() - 1; i >= 0; i--) {
          if (Values.same(list.get(i), element)) {
            list.remove(i);
            return;
          }
        }
        return;
      }
      for (Iterator<?> each = collection(object).iterator(); each.hasNext(); ) {
        if (Values.same(each.next(), element)) {
          each.remove();
          return;
        }
      }
    }
  }

  @SuppressWarnings("unchecked") // It only gets back what it held.
  private static Collection<@Nullable Object> collection(Object object) {
    return (Collection<@Nullable Object>) object;
  }
}
