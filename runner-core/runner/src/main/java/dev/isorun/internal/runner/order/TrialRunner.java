package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.report.ReporterThread;
import dev.isorun.internal.runner.report.SearchEvent;
import dev.isorun.internal.runner.schedule.OnDemandScheduler;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Runs the forks of a search, counts them, and reports how far it has got. Thread-safe. */
public final class TrialRunner {
  private final Session session;
  private final ReporterThread reporters;
  private final int jobs;
  private final OnDemandScheduler scheduler;

  /** One more slot, for a fork that has to run beside another whatever the number of jobs. */
  private final OnDemandScheduler alongside;

  private final AtomicInteger forks = new AtomicInteger();
  private volatile String topic = "";
  private volatile String phase = "";

  public TrialRunner(Session session, ReporterThread reporters, int jobs) {
    this.session = session;
    this.reporters = reporters;
    this.jobs = jobs;
    this.scheduler = new OnDemandScheduler(session, 1, jobs);
    this.alongside = new OnDemandScheduler(session, jobs + 1, 1).unguarded();
  }

  public Session session() {
    return session;
  }

  /** How many trials are worth running at once. */
  int width(Suite suite) {
    return suite.contends() ? 1 : jobs;
  }

  /**
   * Announces trials, so that their JVMs can be started in the way that is quickest for so many.
   */
  void expect(Suite suite, int trials) {
    if (suite.inJvm()) {
      session.cloning().announce(suite.variant().jvmForAnySlot(), trials);
    }
  }

  /** Whether the user has asked the command to end. Every further trial then throws. */
  public boolean isInterrupted() {
    return session.host().isCancelled();
  }

  public int forks() {
    return forks.get();
  }

  /** What the progress line is about from now on. */
  void topic(String text) {
    topic = text;
  }

  public void phase(String text) {
    phase = text;
    report(new SearchEvent.PhaseBegun(topic, text, forks.get()));
  }

  public void report(SearchEvent event) {
    reporters.send(() -> event);
  }

  /** A new directory, for the caller to remove. */
  public Path scratch() {
    try {
      return Files.createTempDirectory(session.directory(), "trial");
    } catch (IOException e) {
      throw IoErrors.cannot("write in " + session.directory(), e);
    }
  }

  TrialResults run(Suite suite, List<Target> order) {
    return run(suite, new TrialResults(order), List.of(), new Message(Protocol.ORDERED));
  }

  /** Runs the whole order, going on in a new JVM where one dies. */
  void runAll(Suite suite, List<Target> order, Consumer<Observation> observer) {
    for (List<Target> left = order; !left.isEmpty(); ) {
      TrialResults run = run(suite, left);
      List<Target> rest = new ArrayList<>();
      for (int i = 0; i < left.size(); i++) {
        Result result = run.resultOf(left.get(i));
        if (result == null) {
          rest.add(left.get(i));
        } else {
          observer.accept(new Observation(left.get(i), result, left.subList(0, i)));
        }
      }
      left = rest.size() < left.size() ? rest : List.of();
    }
  }

  /** Carries out {@code run}, with further JVM arguments. */
  TrialResults run(Suite suite, TrialResults run, List<String> jvmArgs, Message job) {
    return run(suite, run, suite.variant().settings().plusJvmArgs(jvmArgs), job);
  }

  TrialResults run(Suite suite, TrialResults run, Settings settings, Message job) {
    return run(scheduler, suite, run, settings, job);
  }

  /** Starts at once, even if all slots are taken. */
  TrialResults runAlongside(Suite suite, TrialResults run) {
    return run(alongside, suite, run, suite.variant().settings(), new Message(Protocol.ORDERED));
  }

  private TrialResults run(
      OnDemandScheduler slots, Suite suite, TrialResults run, Settings settings, Message job) {
    forks.incrementAndGet();
    IntConsumer progress =
        started ->
            report(
                new SearchEvent.TrialAdvanced(
                    topic, phase, forks.get(), started, run.order().size()));
    progress.accept(0);
    run.onProgress(progress);
    Variant variant = suite.variant().with(settings);
    slots.run(PlannedFork.of(variant, run.order(), suite.workload().inOrder(job)), run);
    if (isInterrupted()) {
      throw new SetupException("the search was interrupted");
    }
    run.discardLogs();
    return run;
  }
}
