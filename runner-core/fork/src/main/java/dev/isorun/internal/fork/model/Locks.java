package dev.isorun.internal.fork.model;

import dev.isorun.internal.worker.protocol.Message;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** The keys of JUnit's {@code @ResourceLock}: any number of forks may read one, or one write it. */
public record Locks(Set<String> reads, Set<String> writes) {
  public static final Locks NONE = new Locks(Set.of(), Set.of());

  private static final String GLOBAL =
      "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

  /** Reads the locks from a test's discovery event. */
  public static Locks of(Message found) {
    return NONE.and(new Locks(Set.copyOf(found.all("reads")), Set.copyOf(found.all("writes"))));
  }

  public Locks and(Locks other) {
    if (reads.containsAll(other.reads) && writes.containsAll(other.writes)) {
      return this;
    }
    Set<String> allReads = new HashSet<>(reads);
    Set<String> allWrites = new HashSet<>(writes);
    allReads.addAll(other.reads);
    allWrites.addAll(other.writes);
    return new Locks(allReads, allWrites);
  }

  /** Whether the test is {@code @Isolated}, and so must run with no other beside it. */
  public boolean isolates() {
    return writes.contains(GLOBAL);
  }

  public boolean conflictWith(Locks other) {
    return !Collections.disjoint(writes, other.writes)
        || !Collections.disjoint(writes, other.reads)
        || !Collections.disjoint(reads, other.writes);
  }
}
