package dev.isorun.internal.cli;

import dev.isorun.internal.fork.UsageException;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.Shard;
import dev.isorun.internal.runner.report.HtmlReport;
import dev.isorun.internal.runner.report.JunitXml;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.schedule.Policy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

  @Option(names = "--json", paramLabel = "FILE", description = "Write the results; - is stdout.")
  @Nullable Path json;

  @Option(names = "--junit-xml", paramLabel = "FILE", description = "Write JUnit XML.")
  @Nullable Path junitXml;

  @Option(
      names = "--reports-dir",
      paramLabel = "DIR",
      description = "Write JUnit XML, one file per class.")
  @Nullable Path reportsDir;

  @Option(names = "--html", paramLabel = "FILE", description = "Write a self-contained page.")
  @Nullable Path html;

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "Write JSON lines as the run goes; - is stdout.")
  @Nullable Path events;

  static boolean isStdout(@Nullable Path file) {
    return file != null && file.toString().equals("-");
  }

  boolean stdoutIsData() {
    if (isStdout(json) && isStdout(events)) {
      throw new UsageException("--json and --events cannot both go to stdout: name a file for one");
    }
    return isStdout(json) || isStdout(events);
  }

  /** Refuses now what would otherwise fail only after the tests have run. */
  void check() {
    Numbers.within("--repeat", repeat, 1, 1000);
    Numbers.within("--max-failures", maxFailures, 1, Integer.MAX_VALUE);
    for (Path file : Arrays.asList(json, junitXml, html, events)) {
      if (file != null && Files.isDirectory(file)) {
        throw new UsageException(file + " is a directory: name a file for the report");
      }
    }
  }

  Policy policy(int jobs, Plan plan) {
    if (repeat > 1 && plan.forks().stream().anyMatch(fork -> fork.variant().retries() > 0)) {
      throw new UsageException("retries would hide the failure rate of --repeat: add --retries 0");
    }
    Plan.checkSize((long) plan.tests() * repeat);
    return new Policy(jobs, failFast ? 1 : maxFailures, maxTime, repeat);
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

  void writeJson(Results results) {
    if (isStdout(json)) {
      ResultsFile.write(results, System.out);
    } else if (json != null) {
      ResultsFile.write(results, json);
    }
  }

  void writeReports(Results results) {
    writeJson(results);
    if (junitXml != null) {
      JunitXml.write(results, junitXml);
    }
    if (reportsDir != null) {
      JunitXml.writePerClass(results, reportsDir);
    }
    if (html != null) {
      HtmlReport.write(results, List.of(), html);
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
