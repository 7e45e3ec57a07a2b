package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.testng.TestNgEngine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/**
 * Runs tests in exactly the order given. Neighbours of one class share an execution, and so the
 * class's set-up, as far as their engine will run them in that order.
 */
final class ExactOrder {
  private final Platform platform;
  private final TestListener listener;
  private final EventLog events;
  private final List<Message> steps;
  private final Checkpoints checkpoints;
  private final @Nullable PlainReport report;

  private ExactOrder(
      Message setup, Message job, List<Message> steps, TestListener listener, EventLog events) {
    this.platform = new Platform(setup, events);
    this.listener = listener;
    this.events = events;
    this.steps = steps;
    this.checkpoints = new Checkpoints(job, steps);
    String last = steps.get(steps.size() - 1).get("id");
    this.report = job.flag("standalone") ? new PlainReport(last) : null;
  }

  /** {@code request} is the setup, the {@link Protocol#ORDERED} job, and a batch for each test. */
  static void run(List<Message> request, TestListener listener, EventLog events) throws Exception {
    List<Message> steps = request.subList(2, request.size());
    new ExactOrder(request.get(0), request.get(1), steps, listener, events).run();
  }

  private void run() throws Exception {
    int from = 0;
    for (int to = 1; to <= steps.size(); to++) {
      if (to == steps.size() || !steps.get(to).flag("joins")) {
        try {
          execute(from, to);
        } catch (RuntimeException | LinkageError e) {
          events.emit(EventLog.describe(new Message(Protocol.BROKEN), e));
          if (report != null) {
            report.broken(e);
          }
        }
        from = to;
      }
    }
    checkpoints.end();
    platform.close();
    if (report != null) {
      System.exit(report.exitCode());
    }
  }

  private void execute(int from, int to) {
    checkpoints.beforeDiscovery(from, to);
    TestNames names = new TestNames();
    Message batch = merge(steps.subList(from, to));
    EngineOrder order = new EngineOrder(names, batch.all("test"));
    LauncherDiscoveryRequestBuilder builder =
        Execution.request(platform, batch, listener, names)
            .configurationParameter(TestNgEngine.KEEP_ORDER, "true")
            .filters(order);
    if (steps.size() > 1 || batch.all("uid").stream().allMatch(uid -> uid.contains("/[method:"))) {
      // An order means one test at a time, on one thread. Only a series on its own may overlap.
      builder.configurationParameter(Platform.PARALLEL, "false");
    }
    LauncherDiscoveryRequest request = builder.build();
    TestPlan plan = platform.launcher.discover(request);
    List<Integer> cuts = order.settle();
    if (cuts.isEmpty()) {
      List<TestExecutionListener> listeners = new ArrayList<>();
      listeners.add(listener);
      listeners.add(checkpoints.during(from, to, names));
      if (report != null) {
        listeners.add(report.naming(names));
      }
      execute(
          request, plan, platform.companions.and(listeners.toArray(new TestExecutionListener[0])));
      return;
    }
    int start = from;
    for (int cut : cuts) {
      execute(start, from + cut);
      start = from + cut;
    }
    execute(start, to);
  }

  private void execute(
      LauncherDiscoveryRequest request, TestPlan plan, TestExecutionListener[] listeners) {
    try {
      platform.launcher.execute(plan, listeners);
    } catch (NoSuchMethodError beforePlatform14) {
      platform.launcher.execute(request, listeners);
    }
  }

  private static Message merge(List<Message> run) {
    Message batch = new Message(Protocol.BATCH).withAll("engine", run.get(0).all("engine"));
    batch.withAll("class", run.get(0).all("class"));
    for (Message step : run) {
      batch.withAll("uid", step.all("uid")).withAll("only", step.all("only"));
      batch.with("test", step.get("test"));
    }
    return batch;
  }
}
