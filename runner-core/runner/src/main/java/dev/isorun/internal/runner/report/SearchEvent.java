package dev.isorun.internal.runner.report;

import dev.isorun.internal.runner.results.Finding;
import java.util.List;
import java.util.Map;

/** A fact about a search for dependencies between tests, by {@code bisect} or {@code audit}. */
public sealed interface SearchEvent extends RunEvent {
  /**
   * The search has gone on to another step.
   *
   * @param topic the test that it is about, or the command
   * @param forks how many it has started so far
   */
  record PhaseBegun(String topic, String phase, int forks) implements SearchEvent {}

  /** A fork of that phase has started so many of its tests. */
  record TrialAdvanced(String topic, String phase, int forks, int started, int tests)
      implements SearchEvent {}

  /** So many tests are known to have run before the subject in the run of {@code --from}. */
  record OrderRecovered(int tests, List<String> notes) implements SearchEvent {}

  /** The search has met something that limits what it can say. */
  record Doubted(String reason) implements SearchEvent {}

  /**
   * @param failsAlone whether the test failed in a JVM of its own when the search began
   */
  record Explained(Finding finding, boolean failsAlone) implements SearchEvent {}

  /** The test passes or is skipped alone, and no order of the {@code suspects} made it fail. */
  record NoCulpritFound(String id, boolean skipped, int suspects) implements SearchEvent {}

  /**
   * What an audit has found, over all its suites.
   *
   * @param polluters the classes that break tests, and whether some of those are their own
   * @param onlyJvms false if some of the tests are a GoogleTest binary's
   */
  record AuditFinished(
      long seed,
      int rounds,
      boolean interrupted,
      int tests,
      List<Finding> findings,
      Map<String, Boolean> polluters,
      boolean onlyJvms)
      implements SearchEvent {}

  /** The last event, also after an interrupt. */
  record SearchFinished(int forks, long elapsedMs) implements SearchEvent {}
}
