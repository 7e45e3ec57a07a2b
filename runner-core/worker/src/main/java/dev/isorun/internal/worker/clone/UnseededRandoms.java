package dev.isorun.internal.worker.clone;

import java.io.IOException;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Finds the instances of {@link Random} that a set-up makes without a seed. Each clone seeds those
 * again, while one that was given a seed must keep its sequence.
 *
 * <p>An instance does not show how it was made. So {@code Random} is redefined: its constructor
 * without arguments adds the instance to this collection, and {@code setSeed} removes it.
 */
final class UnseededRandoms extends AbstractCollection<Object> {
  /** Holds this collection in a static field, where {@code java.base} can see it. */
  private static final String HOLDER = "java/util/IsorunUnseededRandoms";

  private static final String FIELD = "instances";
  private static final String COLLECTION = "java/util/Collection";

  private final Set<Object> instances = Collections.newSetFromMap(new WeakHashMap<>());
  private volatile boolean stopped;

  private UnseededRandoms() {}

  /** Call at most once in a process. {@code known} are unseeded instances that exist already. */
  static UnseededRandoms track(List<Random> known)
      throws IOException, ReflectiveOperationException {
    UnseededRandoms tracker = new UnseededRandoms();
    tracker.instances.addAll(known);
    CloneLibrary.defineBootClass(ClassEditor.classWithStaticField(HOLDER, FIELD, COLLECTION));
    Class<?> holder = Class.forName(HOLDER.replace('/', '.'), true, null);
    Internals.field(holder, FIELD).set(null, tracker);
    ClassEditor random =
        new ClassEditor(
            ClassFiles.read(Objects.requireNonNull(Random.class.getResource("Random.class"))));
    random.passThisAtEnd("<init>()V", HOLDER, FIELD, COLLECTION, "add");
    random.passThisAtEnd("setSeed(J)V", HOLDER, FIELD, COLLECTION, "remove");
    CloneLibrary.redefine(Random.class, random.bytes());
    return tracker;
  }

  /** Ends the tracking, and returns the instances that are still in use. */
  synchronized List<Random> stop() {
    stopped = true;
    List<Random> found = new ArrayList<>();
    for (Object instance : instances) {
      found.add((Random) instance);
    }
    return found;
  }

  @Override
  public boolean add(Object random) {
    return change(random, true);
  }

  @Override
  public boolean remove(Object random) {
    return change(random, false);
  }

  /** Subclasses have generators of their own, and may not be fully constructed yet. */
  private boolean change(Object random, boolean add) {
    if (stopped || random.getClass() != Random.class) {
      return false;
    }
    synchronized (this) {
      return add ? instances.add(random) : instances.remove(random);
    }
  }

  @Override
  public Iterator<Object> iterator() {
    return instances.iterator();
  }

  @Override
  public int size() {
    return instances.size();
  }
}
