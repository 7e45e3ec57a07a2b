package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.runner.results.Finding;
import java.util.List;

/**
 * The state by which culprits change a verdict.
 *
 * @param changes undoing all of them restores the verdict, in a JVM with this {@code baseline}
 * @param other state that was not confirmed in this way
 */
record Cause(
    Prober.Baseline baseline, List<Change> changes, List<Finding.State> other, List<String> notes) {
  static Cause of(Prober.Baseline baseline, List<Change> changes) {
    return new Cause(baseline, changes, List.of(), List.of());
  }

  static Cause unconfirmed(List<Finding.State> state, String note) {
    return new Cause(Prober.Baseline.NONE, List.of(), state, List.of(note));
  }
}
