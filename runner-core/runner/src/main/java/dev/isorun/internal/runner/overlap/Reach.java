package dev.isorun.internal.runner.overlap;

import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.Touches;
import java.util.Set;

/**
 * What a fork is expected to touch, of the things at which forks have met or come too late.
 *
 * @param party without its id, so that the forks of a class can have equal reaches
 */
public record Reach(Party party, Set<Touch> touches) {
  public static final Reach NONE = new Reach(new Party("", "", null), Set.of());

  static Reach of(Party party, Set<Touch> touches) {
    if (touches.isEmpty()) {
      return NONE;
    }
    return new Reach(
        party.parallelModule() == null
            ? NONE.party
            : new Party("", party.testClass(), party.parallelModule()),
        touches);
  }

  /** Whether the two must not run at the same time. */
  public boolean meets(Reach other) {
    return !(touches.isEmpty() && other.touches.isEmpty())
        && party.isKeptApartFrom(other.party)
        && (touches.contains(Touch.EVERYTHING)
            || other.touches.contains(Touch.EVERYTHING)
            || touches.stream().anyMatch(own -> other.touches.stream().anyMatch(own::meets)));
  }

  /** The settings that it sets after a warm template may have read them. */
  public Set<String> lateSettings() {
    return touches.isEmpty()
        ? Set.of()
        : Set.copyOf(new Touches(touches).names(Touch.Kind.SETTING_LATE));
  }
}
