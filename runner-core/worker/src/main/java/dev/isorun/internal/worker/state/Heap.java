package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A copy of what static fields reach: those of the project, of its libraries and of the JDK. Each
 * object is kept once, under its shortest path, and the project's fields have the first claim.
 */
final class Heap {
  private static final int MAX_DEPTH = 24;
  private static final int MAX_OBJECTS = 300_000;

  private final Memory memory;
  private final Shapes shapes;
  private final List<Node> nodes = new ArrayList<>();
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final @Nullable TreeSet<String> keys;
  private final boolean beneath;

  /** The names of Spring's singleton beans. */
  private final Map<Object, String> beans = new IdentityHashMap<>();

  private Heap(Memory memory, Shapes shapes, @Nullable Collection<String> keys, boolean beneath) {
    this.memory = memory;
    this.shapes = shapes;
    this.keys = keys == null ? null : new TreeSet<>(keys);
    this.beneath = beneath;
  }

  static Heap whole(Memory memory, Shapes shapes) {
    return new Heap(memory, shapes, null, false).walk();
  }

  /** Only the objects on the way to these keys, and with {@code beneath} those beyond them too. */
  static Heap along(Collection<String> keys, boolean beneath, Memory memory, Shapes shapes) {
    return new Heap(memory, shapes, keys, beneath).walk();
  }

  private Heap walk() {
    Set<String> names = keys == null ? null : classNamesIn(keys);
    Collection<Class<?>> classes =
        memory
            .initializedClasses(
                type -> (names == null || names.contains(type.getName())) && Scope.hasState(type))
            .values();
    for (ProbeProtocol.Origin origin : ProbeProtocol.Origin.values()) {
      int next = nodes.size();
      for (Class<?> type : classes) {
        if (Scope.originOf(type) == origin) {
          nodes.add(new Node(null, null, type, shapes.staticsOf(type)));
        }
      }
      for (int last = next + MAX_OBJECTS; next < nodes.size() && nodes.size() < last; next++) {
        expand(nodes.get(next));
      }
    }
    return this;
  }

  /** A key begins with a class's name, and any of its dots may end that. */
  private static Set<String> classNamesIn(Collection<String> keys) {
    Set<String> names = new HashSet<>();
    for (String key : keys) {
      for (int dot = key.indexOf('.'); dot >= 0; dot = key.indexOf('.', dot + 1)) {
        names.add(key.substring(0, dot));
      }
    }
    return names;
  }

  private void expand(Node node) {
    for (int i = 0; node.depth < MAX_DEPTH && i < node.members.values.length; i++) {
      Object value = node.members.values[i];
      Object member = node.members.keys[i];
      if (value == null || !canEnter(value, member)) {
        continue;
      }
      Object object = Containers.unwrap(value, memory);
      List<Shape> own = shapes.of(object);
      if (!own.isEmpty() && isWanted(node, member, object)) {
        try {
          for (Shape shape : own) {
            nodes.add(new Node(node, member, object, shape));
          }
          noteBeans(object);
        } catch (RuntimeException changedMeanwhile) {
          // Another thread is changing this container, so it is left out.
        }
      }
    }
  }

  /** An enum constant is entered only by the field that declares it. */
  private static boolean canEnter(Object value, @Nullable Object member) {
    return value instanceof Enum
        ? member instanceof Memory.Accessor && ((Memory.Accessor) member).field.isEnumConstant()
        : !Values.isPlain(value);
  }

  private boolean isWanted(Node node, @Nullable Object member, Object object) {
    if (keys == null) {
      return seen.add(object);
    }
    String key = Node.key(node.pathTo(member));
    return leadsToKey(key) || (beneath && isBeneathKey(key) && seen.add(object));
  }

  private boolean leadsToKey(String key) {
    String next = keys == null ? key : keys.ceiling(key);
    return next != null && next.startsWith(key);
  }

  private boolean isBeneathKey(String key) {
    String previous = keys == null ? key : keys.floor(key);
    return previous != null && key.startsWith(previous);
  }

  private void noteBeans(Object object) {
    Object singletons =
        object.getClass().getName().startsWith("org.springframework.beans.factory.")
            ? memory.read(object, "singletonObjects")
            : null;
    if (singletons instanceof Map) {
      ((Map<?, ?>) singletons).forEach((name, bean) -> beans.put(bean, String.valueOf(name)));
    }
  }

  /** What differs now from when the copy was made. */
  List<Change> changes() {
    List<Change> changes = new ArrayList<>();
    for (Node node : nodes) {
      try {
        Shape.Members now = node.shape.read(node.object);
        if (!Values.same(node.members.values, now.values)
            || (node.shape.isContainer() && !Values.same(node.members.keys, now.keys))) {
          node.shape.compare(
              node.object,
              node.members,
              now,
              (member, before, after, undo) -> {
                Message line = Change.describe(before, after, memory);
                line.with(
                    "object",
                    after != null && canEnter(after, null) && !shapes.of(after).isEmpty());
                String key = Node.key(node.pathTo(member));
                String unit = node.shape.isContainer() ? Node.key(node.path()) : key;
                if (node.shape.isContainer()) {
                  line.with("sizeBefore", node.members.values.length);
                  line.with("sizeAfter", now.values.length);
                }
                changes.add(new Change(key, unit, locate(line, node, member), undo));
              });
        }
      } catch (RuntimeException changedMeanwhile) {
        // As in expand.
      }
    }
    return changes;
  }

  /** A {@link ProbeProtocol#VALUE} for each of the first members at or beneath the keys. */
  List<Message> values(int limit) {
    List<Message> lines = new ArrayList<>();
    for (Node node : nodes) {
      for (int i = 0; i < node.members.values.length && lines.size() < limit; i++) {
        Object member = node.members.keys[i];
        Object value = node.members.values[i];
        String key = Node.key(node.pathTo(member));
        if (isBeneathKey(key)) {
          Message line = new Message(ProbeProtocol.VALUE).with("key", key);
          line.with("parent", Node.key(node.path())).with("entry", node.shape.isContainer());
          line.with("text", Values.text(value, memory)).with("code", Values.encode(value));
          lines.add(locate(line, node, member));
        }
      }
    }
    return lines;
  }

  /** Adds where a member is, as a user would say it: in a bean, or beneath a static field. */
  private Message locate(Message line, Node node, @Nullable Object member) {
    String owner = node.owner().getName();
    String root = owner + "." + node.root(member).getName();
    String name = root;
    String path = node.path().substring(Math.min(owner.length() + 1, node.path().length()));
    for (Node holder = node; holder != null; holder = holder.parent) {
      if (beans.containsKey(holder.object)) {
        name = "bean:" + beans.get(holder.object);
        String inside = node.path().substring(holder.path().length());
        path = Values.typeOf(holder.object) + inside.replaceFirst(".*\\.targetSource\\.target", "");
        break;
      }
    }
    String step = node.shape.step(member);
    boolean isImplied =
        step.equals(Lifecycles.STEP)
            || step.equals(Closeables.STEP)
            || node.object
                .getClass()
                .getName()
                .matches("java\\.util\\.concurrent\\.atomic\\.Atomic[A-Z][a-z]+");
    return line.with("origin", node.origin())
        .with("owner", owner)
        .with("holder", node.parent == null ? owner : node.object.getClass().getName())
        .with("root", root)
        .with("name", name)
        .with("holderPath", path)
        .with("path", node.parent == null ? step.substring(1) : isImplied ? path : path + step);
  }

  /** Prepares for reopening those of the objects with these keys that will have been closed. */
  void keepOpen(Collection<String> wanted) {
    for (Node node : nodes) {
      if (Closeables.covers(node.object)
          && wanted.contains(Node.key(node.path()) + Closeables.STEP)) {
        shapes.closeables.keep(node.object);
      }
    }
  }

  /** The places that have this key. */
  List<Slot> slotsAt(String key) {
    List<Slot> slots = new ArrayList<>();
    for (Node node : holdersOf(key)) {
      for (int i = 0; i < node.members.keys.length; i++) {
        Object member = node.members.keys[i];
        Object value = node.members.values[i];
        if (Node.key(node.pathTo(member)).equals(key)) {
          slots.add(Slot.of(() -> value, other -> node.shape.write(node.object, member, other)));
        }
      }
    }
    return slots;
  }

  /** Writes what this key leads to in {@code earlier} into the object that now has that place. */
  void copyFrom(Heap earlier, String key) {
    for (Node old : earlier.holdersOf(key)) {
      for (int i = 0; i < old.members.keys.length; i++) {
        if (Node.key(old.pathTo(old.members.keys[i])).equals(key)) {
          for (Node node : holdersOf(key)) {
            if (node.shape == old.shape && node.path().equals(old.path())) {
              node.shape.write(node.object, old.members.keys[i], old.members.values[i]);
            }
          }
        }
      }
    }
  }

  /** The objects on the way to this key, outermost first. */
  List<Node> holdersOf(String key) {
    List<Node> holders = new ArrayList<>(nodes);
    holders.removeIf(node -> !key.startsWith(Node.key(node.path())));
    return holders;
  }
}
