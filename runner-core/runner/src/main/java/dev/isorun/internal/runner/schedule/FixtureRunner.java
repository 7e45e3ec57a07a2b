package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.plan.Dependencies;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.session.Session;
import java.util.ArrayList;
import java.util.List;

/** Runs CTest's fixtures around a command that starts its own forks, as {@code bisect} does. */
public final class FixtureRunner {
  private FixtureRunner() {}

  static String failedSetUp(String id) {
    return id + " sets up a required fixture, and did not pass";
  }

  /**
   * The clean-ups run whatever becomes of the work.
   *
   * @throws SetupException if a set-up fails
   */
  public static void around(Session session, Dependencies.Around steps, Runnable work) {
    try {
      for (Dependencies.Step step : steps.before()) {
        run(session, step, step.setsUp());
      }
      work.run();
    } finally {
      steps.after().forEach(step -> run(session, step, false));
    }
  }

  private static void run(Session session, Dependencies.Step step, boolean mustPass) {
    if (session.host().isCancelled()) {
      return;
    }
    session.log().debug("running " + step.id());
    ResultMaker maker = new ResultMaker(session.root(), List.of());
    List<TestResult> results = new ArrayList<>();
    new OnDemandScheduler(session, 1, 1)
        .runAgain(
            step.fork(), outcome -> results.add(maker.of(step.fork().variant(), outcome, 0, 0)));
    for (TestResult result : results) {
      Outcome outcome = result.outcome();
      if (result.status().isFailure() && mustPass) {
        throw new SetupException(
            "%s: %s\n%s%s"
                .formatted(
                    failedSetUp(step.id()), outcome.message(), outcome.stdout(), outcome.stderr())
                .strip());
      }
      if (result.status().isFailure()) {
        session.log().warn(step.id() + " failed: " + outcome.message());
      }
    }
  }
}
