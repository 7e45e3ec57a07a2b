package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.Shard;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.schedule.RunLimits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How far a run goes, what counts as its failure, and its reports. */
final class RunOptions {
  @Option(names = "--fail-fast", description = "Start no test after the first failure.")
  boolean failFast;

  @Option(
      names = "--max-failures",
      paramLabel = "N",
      description = "Start no test after N failures.")
  int maxFailures = Integer.MAX_VALUE;

  @Option(
      names = "--max-time",
      paramLabel = "TIME",
      description = "End the run in good order after this long, and fail it.")
  @Nullable Duration maxTime;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Run each test N times, and give its failure rate.")
  int repeat = 1;

  @Option(names = "--fail-on-skip", description = "Exit with 1 if a test was skipped.")
  boolean failOnSkip;

  @Option(names = "--fail-on-flaky", description = "Exit with 1 if a test passed only on a retry.")
  boolean failOnFlaky;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Run the Ith of N parts, counted from 1.")
  @Nullable Shard shard;

  @Option(
      names = "--durations",
      paramLabel = "FILE",
      description = "Earlier results to balance the shards by.")
  @Nullable Path durations;

  @Mixin ReportOptions reports = new ReportOptions();

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "Write JSON lines as the run goes; - is stdout.")
  @Nullable Path events;

  boolean stdoutIsData() {
    boolean streams = ReportOptions.isStdout(events);
    if (streams && reports.usesStdout()) {
      throw new UsageException(
          "--events and a report cannot both go to stdout: name a file for one");
    }
    return streams || reports.usesStdout();
  }

  /** Refuses now what would otherwise fail only after the tests have run. */
  void check() {
    Numbers.within("--repeat", repeat, 1, 1000);
    Numbers.within("--max-failures", maxFailures, 1, Integer.MAX_VALUE);
    reports.check(events == null ? List.of() : List.of(events));
  }

  RunLimits limits(int jobs, Plan plan) {
    if (repeat > 1 && plan.forks().stream().anyMatch(fork -> fork.variant().retries() > 0)) {
      throw new UsageException("retries would hide the failure rate of --repeat: add --retries 0");
    }
    Plan.checkSize((long) plan.tests() * repeat);
    return new RunLimits(jobs, failFast ? 1 : maxFailures, maxTime, repeat);
  }

  /** The forks that this machine is to start. */
  Plan share(Plan whole) {
    if (shard == null) {
      return whole.withSharedForks();
    }
    if (durations == null) {
      return shard.of(whole, Map.of()).withSharedForks();
    }
    try (StoredResults earlier = ResultsFile.open(durations)) {
      return shard.of(whole, Shard.durations(earlier)).withSharedForks();
    }
  }

  /** Why a run in which no test failed still fails; null if it does not. */
  @Nullable String objection(Summary summary) {
    if (failOnSkip && summary.skipped() > 0) {
      return "--fail-on-skip: " + summary.skipped() + " skipped";
    }
    return failOnFlaky && summary.flaky() > 0
        ? "--fail-on-flaky: " + summary.flaky() + " flaky"
        : null;
  }
}
