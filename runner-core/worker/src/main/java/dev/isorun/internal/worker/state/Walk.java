package dev.isorun.internal.worker.state;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is reachable from one root, nearest first, under paths that are the same in every JVM. The
 * JDK's containers appear by their contents, since their tables depend on hash codes.
 */
final class Walk {
  private static final int MAX_DEPTH = 12;
  private static final int MAX_ELEMENTS = 500;
  private static final int LONGEST_LISTED_ARRAY = 32;

  /** Going through exactly these classes runs no code of their elements or of a subclass. */
  private static final Pattern CONTAINER =
      Pattern.compile(
          "java\\.util\\.((Linked|Weak|Identity)?HashMap|TreeMap|EnumMap|Hashtable|Properties"
              + "|ArrayList|LinkedList|ArrayDeque|Vector|Stack|PriorityQueue|(Linked)?HashSet"
              + "|(Regular|Jumbo)EnumSet|Arrays\\$ArrayList|ImmutableCollections\\$(List|Set|Map)(\\d+|N)"
              + "|concurrent\\.(Concurrent(HashMap|SkipListMap|LinkedQueue|LinkedDeque)"
              + "|CopyOnWriteArray(List|Set)|(Linked|Array)Blocking(Queue|Deque)))");

  /** What the JDK's containers note about themselves. */
  private static final List<String> BOOKKEEPING =
      Arrays.asList("modCount", "threshold", "keySet", "entrySet", "values", "hash");

  /** One value that was reached. */
  static final class Node {
    final String path;
    final String parent;
    final @Nullable Object value;

    /** Null inside a container. */
    final @Nullable Slot slot;

    final int depth;
    String text = "";

    Node(String path, String parent, @Nullable Object value, @Nullable Slot slot, int depth) {
      this.path = path;
      this.parent = parent;
      this.value = value;
      this.slot = slot;
      this.depth = depth;
    }
  }

  final List<Node> nodes = new ArrayList<>();

  private final Memory memory;
  private final int limit;
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<String, Integer> uses = new HashMap<>();

  /** Stops at {@code limit} values. The root's own path is {@code $}. */
  Walk(Root root, Memory memory, int limit) {
    this.memory = memory;
    this.limit = limit;
    nodes.add(new Node("$", "", root.slot.get(), root.slot, 0));
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      Object value = node.value;
      String text = i == 0 && root.declares(value) ? null : Values.text(value, memory);
      if (text != null || value == null) {
        node.text = String.valueOf(text);
        continue;
      }
      node.text = Values.typeOf(value);
      if (root.field != null
          && node.depth < MAX_DEPTH
          && !Values.isOpaque(value)
          && seen.add(value)) {
        try {
          expand(node, unwrap(value));
        } catch (RuntimeException changedMeanwhile) {
          // Another thread is at it; what was read so far stands.
        }
      }
    }
  }

  /** The container behind unmodifiable, synchronized and set views. */
  private Object unwrap(Object value) {
    String type = value.getClass().getName();
    if (type.startsWith("java.util.Collections$")
        || type.equals("java.util.TreeSet")
        || type.equals("java.util.concurrent.ConcurrentHashMap$KeySetView")) {
      for (String name : Arrays.asList("m", "c", "map")) {
        Object inner = memory.read(value, name);
        if (inner != null) {
          return unwrap(inner);
        }
      }
    }
    return value;
  }

  private void expand(Node node, Object value) {
    if (value.getClass().isArray()) {
      expandArray(node, value);
    } else if (value instanceof ThreadLocal) {
      add(node, ".get()", memory.slot((ThreadLocal<?>) value));
    } else if (!CONTAINER.matcher(value.getClass().getName()).matches()) {
      expandFields(node, value);
    } else if (value instanceof Map) {
      expandMap(node, (Map<?, ?>) value);
    } else {
      expandCollection(node, (Collection<?>) value);
    }
  }

  private void expandArray(Node node, Object array) {
    int length = Array.getLength(array);
    add(node, ".length", length, null);
    if (!(array instanceof Object[]) && length > LONGEST_LISTED_ARRAY) {
      add(node, ".checksum", Arrays.deepHashCode(new Object[] {array}), null);
      return;
    }
    for (int i = 0; i < Math.min(length, MAX_ELEMENTS); i++) {
      add(node, "[" + i + "]", Slot.element(array, i));
    }
  }

  private void expandFields(Node node, Object value) {
    for (Field field : memory.instanceFields(value.getClass())) {
      Class<?> owner = field.getDeclaringClass();
      String name = field.getName();
      if (owner.getName().startsWith("java.lang.ref.")) {
        if (name.equals("referent")) {
          add(node, ".get()", memory.slot(value, field).get(), null);
        }
      } else if (owner != Enum.class && !(Values.isJdk(owner) && BOOKKEEPING.contains(name))) {
        add(node, "." + name, memory.slot(value, field));
      }
    }
  }

  private void expandMap(Node node, Map<?, ?> map) {
    add(node, ".size", map.size(), null);
    Iterator<? extends Map.Entry<?, ?>> entries = map.entrySet().iterator();
    for (int i = 0; i < MAX_ELEMENTS && entries.hasNext(); i++) {
      Map.Entry<?, ?> entry = entries.next();
      add(node, keyOf(entry.getKey()), entry.getValue(), null);
    }
  }

  private void expandCollection(Node node, Collection<?> collection) {
    add(node, ".size", collection.size(), null);
    Iterator<?> elements = collection.iterator();
    for (int i = 0; i < MAX_ELEMENTS && elements.hasNext(); i++) {
      Object element = elements.next();
      add(node, collection instanceof Set ? keyOf(element) : "[" + i + "]", element, null);
    }
  }

  private String keyOf(@Nullable Object key) {
    String text = Values.text(key, memory);
    return "[" + (text != null ? text : Values.typeOf(Objects.requireNonNull(key))) + "]";
  }

  private void add(Node parent, String step, Slot slot) {
    if (nodes.size() < limit) {
      add(parent, step, slot.get(), slot);
    }
  }

  private void add(Node parent, String step, @Nullable Object value, @Nullable Slot slot) {
    if (nodes.size() < limit) {
      String path = parent.path + step;
      int use = uses.merge(path, 1, Integer::sum);
      nodes.add(
          new Node(use == 1 ? path : path + "#" + use, parent.path, value, slot, parent.depth + 1));
    }
  }
}
