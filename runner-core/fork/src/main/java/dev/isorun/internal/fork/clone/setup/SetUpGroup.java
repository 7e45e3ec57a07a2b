package dev.isorun.internal.fork.clone.setup;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The forks that have one set-up in common. The first runs it and freezes, while the others wait.
 * Thread-safe.
 */
final class SetUpGroup {
  private static final long POLL_MS = 100;

  /** What a fork of the group does. */
  sealed interface Role {}

  /** It runs the set-up, and must then call {@link #frozen} or {@link #giveUp}. */
  record Leads() implements Role {}

  /** It is a clone of this, and must call {@link #leave} at its end. */
  record Follows(FrozenSetUp setUp) implements Role {}

  /** It runs the set-up for itself alone. */
  record Alone() implements Role {}

  /** By slot where the set-up depends on that, and else under the empty string. */
  private final Map<String, FrozenSetUp> frozen = new HashMap<>();

  private final Set<String> inProgress = new HashSet<>();
  private boolean bySlot;
  private boolean givenUp;
  private int expected;
  private int entered;

  synchronized void expect() {
    expected++;
  }

  synchronized int size() {
    return expected;
  }

  /** The wait is bounded by the timeouts of the forks that it is for. */
  synchronized Role enter(String slot, BooleanSupplier cancelled) {
    Role role = roleNow(slot);
    while (role == null) {
      try {
        wait(POLL_MS);
        role = cancelled.getAsBoolean() ? new Alone() : roleNow(slot);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        role = new Alone();
      }
    }
    entered++;
    return role;
  }

  private @Nullable Role roleNow(String slot) {
    String place = bySlot ? slot : "";
    FrozenSetUp setUp = frozen.get(place);
    if (setUp != null && setUp.template.isUsable()) {
      if (setUp.isExclusive() && setUp.running > 0) {
        return null;
      }
      setUp.running++;
      return new Follows(setUp);
    }
    if (inProgress.contains(place)) {
      return null;
    }
    if (givenUp || expected - entered < 2) {
      return new Alone();
    }
    inProgress.add(place);
    return new Leads();
  }

  /** The leader has frozen, and counts as its first clone from now on. */
  synchronized void frozen(FrozenSetUp setUp, String slot, boolean dependsOnSlot) {
    inProgress.remove(bySlot && inProgress.contains(slot) ? slot : "");
    bySlot |= dependsOnSlot;
    frozen.put(bySlot ? slot : "", setUp);
    setUp.running++;
    notifyAll();
  }

  synchronized void giveUp() {
    givenUp = true;
    inProgress.clear();
    notifyAll();
  }

  /** Lets the templates go once all forks of the group have had their turn. */
  synchronized void leave(FrozenSetUp setUp) {
    setUp.running--;
    if (entered >= expected) {
      for (FrozenSetUp done : List.copyOf(frozen.values())) {
        if (done.running == 0) {
          frozen.values().remove(done);
          done.discard();
        }
      }
    }
    notifyAll();
  }
}
