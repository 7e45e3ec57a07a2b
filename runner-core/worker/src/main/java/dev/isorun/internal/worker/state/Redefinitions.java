package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Notices the classes whose code the suspects replace through an agent, and puts it back. */
final class Redefinitions implements ClassFileTransformer {
  private static final String PREFIX = "class:";

  private final Message job;
  private final Memory memory;
  private final Instrumentation instrumentation;
  private final Map<String, Integer> counts = new ConcurrentHashMap<>();

  /** The code at the start, by key. It is kept only for the classes that are to be put back. */
  private final Map<String, byte[]> originals = new ConcurrentHashMap<>();

  private final Set<String> toUndo;
  private volatile @Nullable Instrumentation restorer;

  Redefinitions(Message job, Memory memory, Instrumentation instrumentation) {
    this.job = job;
    this.memory = memory;
    this.instrumentation = instrumentation;
    this.toUndo = new HashSet<>(job.all(ProbeProtocol.UNDO));
    toUndo.removeIf(key -> !key.startsWith(PREFIX));
  }

  /** Begins to watch, if the job has a use for that. */
  void start() {
    boolean watched = String.valueOf(job.find(ProbeProtocol.WATCH)).startsWith(PREFIX);
    if (job.flag(ProbeProtocol.LIST_REDEFINED) || watched || !toUndo.isEmpty()) {
      // Once without effect, so that the JVM need not load a class from within a transformer.
      transform(null, "", Object.class, null, new byte[0]);
      instrumentation.addTransformer(this, true);
      toUndo.forEach(key -> retransform(instrumentation, key));
      counts.clear();
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    String key = PREFIX + String.valueOf(internalName).replace('/', '.');
    if (restorer != null) {
      return redefined == null ? null : originals.get(key);
    }
    if (toUndo.contains(key)) {
      originals.putIfAbsent(key, bytes);
    }
    if (redefined != null) {
      counts.put(key, count(key) + 1);
    }
    return null;
  }

  /** How often the class with this key has been redefined since the start. */
  int count(String key) {
    return counts.getOrDefault(key, 0);
  }

  List<Change> changes() {
    List<Change> changes = new ArrayList<>();
    for (String key : new TreeSet<>(counts.keySet())) {
      Message values = Change.describe("as it was loaded", "redefined");
      changes.add(Change.named(ProbeProtocol.Origin.NAMED, key, key, values, () -> restore(key)));
    }
    return changes;
  }

  private void restore(String key) {
    Instrumentation last = restorer;
    if (last == null) {
      try {
        // The suspects' own transformers may still be there, and must not have the last word.
        last = Agent.last(job.get(ProbeProtocol.AGENT));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
      restorer = last;
      last.addTransformer(this, true);
    }
    retransform(last, key);
  }

  private void retransform(Instrumentation through, String key) {
    String name = key.substring(PREFIX.length());
    try {
      for (Class<?> type : memory.loadedClasses(each -> each.getName().equals(name)).values()) {
        through.retransformClasses(type);
      }
    } catch (UnmodifiableClassException e) {
      throw new IllegalStateException(e);
    }
  }
}
