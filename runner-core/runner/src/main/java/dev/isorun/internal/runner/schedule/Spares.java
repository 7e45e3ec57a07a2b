package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.SpareJvm;
import dev.isorun.internal.fork.process.WorkerStarter;
import dev.isorun.internal.runner.session.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Starts a slot's next JVM while its present one runs, where forks are neither cloned nor recorded
 * and cores are idle. It does so once two forks in a row have had the same JVM. Thread-safe.
 */
final class Spares implements AutoCloseable {
  /** Forks with the same key can use each other's JVM. */
  record Key(Jvm jvm, boolean brief) {}

  private final Session session;
  private final boolean wanted;
  private final Map<Integer, Key> lastInSlot = new ConcurrentHashMap<>();
  private final Map<Integer, SpareJvm> waiting = new ConcurrentHashMap<>();

  Spares(Session session, int jobs) {
    this.session = session;
    this.wanted =
        session.starters().allowsSpares() && 2 * jobs <= Runtime.getRuntime().availableProcessors();
  }

  /** The JVM that waits in this slot, if it suits. One that does not is ended. */
  @Nullable SpareJvm take(int slot, Key key) {
    SpareJvm spare = waiting.remove(slot);
    if (spare == null || (key.equals(lastInSlot.get(slot)) && spare.isAlive())) {
      return spare;
    }
    spare.discard();
    return null;
  }

  /** Call as a fork starts in the slot, with a starter of such JVMs. */
  void prepare(int slot, Key key, WorkerStarter fresh) throws IOException {
    boolean repeats = key.equals(lastInSlot.put(slot, key));
    if (repeats && wanted && !waiting.containsKey(slot) && SpareJvm.isHarmless(key.jvm())) {
      Path classList = session.starters().classesLoadedBy(key.jvm()).orElse(null);
      waiting.put(
          slot, SpareJvm.start(key.jvm(), classList, fresh, session.host(), session.files("fork")));
    }
  }

  /** Ends those that still wait. It can be used again afterwards. */
  @Override
  public void close() {
    waiting.values().forEach(SpareJvm::discard);
    waiting.clear();
  }
}
