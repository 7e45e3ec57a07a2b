package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Rule;
import dev.isorun.internal.runner.handover.BuildAnswer;
import dev.isorun.internal.runner.handover.GradleAnswer;
import dev.isorun.internal.runner.handover.Handover;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.runner.report.ReportTargets;
import dev.isorun.internal.runner.repro.BuildValues;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.results.ShardMerger;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs one execution or task for the Maven extension or the Gradle plugin. The build gets the
 * outcome. The last results, and the reports that options ask for, cover all its executions so far.
 */
final class RunForBuild implements RunPipeline.TestSource {
  private final Run run;
  private final Handover handover;

  private RunForBuild(Run run, Handover handover) {
    this.run = run;
    this.handover = handover;
  }

  static RunVerdict run(Request.Run request, Path factsFile, RequestContext context) {
    Handover handover = Handover.read(factsFile);
    try {
      return run(request, handover, context);
    } catch (UnsupportedSettingException e) {
      BuildAnswer.decline(e.reason(), handover.answer());
      return RunVerdict.PASSED;
    } finally {

      factsFile.toFile().delete();
      if (context.cancellation().reason() == Cancellation.Reason.INTERRUPT) {
        // The build is gone, or has stopped listening.
        handover.answer().toFile().delete();
      }
    }
  }

  private static RunVerdict run(Request.Run request, Handover handover, RequestContext context) {
    Options options = request.options();
    for (Map.Entry<String, String> given : handover.options()) {
      options = options.with(BuildOptions.named(given.getKey()), given.getValue());
    }
    options = BuildOptions.inPom(handover.pomOptions(), options).plus(options);
    Path root = Configuration.root(request.project());
    Path workingDirectory = handover.inputsFrom();
    if (workingDirectory != null) {
      try {
        Files.writeString(handover.answer(), OwnInputs.key(root, options, workingDirectory));
      } catch (IOException e) {
        throw IoErrors.cannot("write " + handover.answer(), e);
      }
      return RunVerdict.PASSED;
    }
    Options inFile = Configuration.read(root, options).file().options();
    for (Map.Entry<String, String> setting : handover.defaults().entrySet()) {
      Option<?> option = BuildOptions.named(setting.getKey());
      if (!options.settles(option) && !inFile.settles(option)) {
        options = options.with(option, setting.getValue());
      }
    }
    try (Run run = new Run(Configuration.read(root, options), Run.Goal.RUN_TESTS, context)) {
      BuildOptions.warnOfMisspelt(handover.pomOptions().keySet(), run.terminal);
      new BuildValues(run.session.state()).keep(run.root, options);
      Path locks = run.workspace.cache().directory().resolve("locks");
      run.session.slots().shareWithBuild(handover.buildId(), locks);
      return RunPipeline.run(run, new RunForBuild(run, handover));
    }
  }

  @Override
  public Plan plan() {
    // No later execution could tell that a name is in none, and every test would be skipped.
    List<String> known = run.request.configs().stream().map(Rule::name).toList();
    for (String name : run.request.onlyConfigs()) {
      if (!known.contains(name)) {
        throw new UsageException("-Disorun.config=" + name + " names no [[config]] of isorun.toml");
      }
    }
    return run.plan();
  }

  /**
   * Names that match nothing fail the execution, as those of -Dtest and --tests do. A tag or a
   * module does not, since it is meant to leave whole executions out.
   */
  @Override
  public RunVerdict noTests() {
    List<String> asked = run.given.all(Option.TEST);
    String allowing = handover.wayToAllowNoMatch();
    if (!asked.isEmpty() && allowing != null) {
      return new RunVerdict(
          RunVerdict.Kind.NO_TESTS,
          "no test here matched isorun.test=%s: correct it, or allow that with %s"
              .formatted(String.join(",", asked), allowing));
    }
    if (!run.request.isOfAllTests()) {
      run.terminal.warn(
          "isorun's test, exclude, tag, module and config options select no test here");
    }
    return RunVerdict.PASSED;
  }

  @Override
  public void publish(PlanExecution execution, Plan whole, Journal results, ReportTargets targets) {
    if (whole.tests() > 0) {
      addToBuildsResults(results, targets);
    }
    BuildAnswer.write(
        handover.facts(),
        results,
        execution.wholeOutput(),
        test -> true,
        execution.unforgivable(),
        handover.answer());
    if (!handover.isOfMaven()) {
      GradleAnswer.appendNotes(
          results, handover.answer(), isLeftToOthers(whole), handover.isRetry());
    }
    execution.discardJournal();
  }

  /** Whether the task has tests, so that it is the doing of isorun's options if none has run. */
  private boolean isLeftToOthers(Plan whole) {
    PlanRequest asked = run.request;
    if (asked.isOfAllTests()) {
      return whole.tests() > 0 && run.options.has(Option.SHARD);
    }
    return whole.tests() > 0 || run.plan(asked.ofAllTests()).tests() > 0;
  }

  private void addToBuildsResults(Results results, ReportTargets targets) {
    Path last = run.session.state().results();
    Path marker = run.session.state().internal("last-build");
    // Locked, because a parallel build has several of these processes.
    try (RandomAccessFile file = new RandomAccessFile(marker.toFile(), "rw")) {
      file.getChannel().lock();
      if (stampOf(last).equals(file.readLine())) {
        try (StoredResults earlier = ResultsFile.open(last);
            StoredResults both = ShardMerger.append(earlier, results)) {
          ResultsFile.write(both, last);
          targets.write(both, List.of());
        }
      } else {
        ResultsFile.write(results, last);
        targets.write(results, List.of());
      }
      file.setLength(0);
      file.writeBytes(stampOf(last));
    } catch (IOException e) {
      throw IoErrors.cannot("write " + marker, e);
    }
  }

  /** Changes with the build, and if any other command has replaced the last results. */
  private String stampOf(Path lastResults) {
    return new Digest().add(handover.buildId()).addStamp(lastResults).hex();
  }
}
