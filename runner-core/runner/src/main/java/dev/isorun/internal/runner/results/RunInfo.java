package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Facts about a whole run.
 *
 * @param startedAt ISO 8601, in UTC
 * @param complete false when the run was interrupted or could not go on
 * @param planHash the same for all shards of one plan
 * @param shard as {@code I/N}
 * @param projectArgs the arguments that name the project, for {@code rerun} and {@code repro}
 * @param failOn the statuses that fail this run beside failures: skipped, flaky
 * @param buildFailures why the build fails where no test shows it, as for a step after the tests
 */
public record RunInfo(
    String startedAt,
    long durationMs,
    boolean complete,
    String isolation,
    int jobs,
    String planHash,
    @Nullable String shard,
    List<String> projectArgs,
    List<Status> failOn,
    List<String> buildFailures) {

  /** A file that is read may lack a field. */
  public RunInfo {
    startedAt = requireNonNullElse(startedAt, "");
    isolation = requireNonNullElse(isolation, "method");
    planHash = requireNonNullElse(planHash, "");
    projectArgs = List.copyOf(requireNonNullElse(projectArgs, List.of()));
    failOn = List.copyOf(requireNonNullElse(failOn, List.of()));
    buildFailures = List.copyOf(requireNonNullElse(buildFailures, List.of()));
  }

  /** For results that come from no run of a plan. */
  public static RunInfo ofNoPlan(List<String> projectArgs) {
    return new RunInfo(
        Instant.now().toString(), 0, true, "none", 1, "", null, projectArgs, List.of(), List.of());
  }

  /** Whether other shards have the rest of its plan. */
  public boolean isPartOfPlan() {
    return shard != null && !shard.equals("1/1");
  }

  /** The same run after it has ended. */
  public RunInfo endedAfter(long millis, boolean finished, List<String> failures) {
    return new RunInfo(
        startedAt,
        millis,
        finished,
        isolation,
        jobs,
        planHash,
        shard,
        projectArgs,
        failOn,
        failures);
  }
}
