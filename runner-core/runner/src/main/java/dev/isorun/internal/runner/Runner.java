package dev.isorun.internal.runner;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.command.ListTests;
import dev.isorun.internal.runner.command.ReadResults;
import dev.isorun.internal.runner.command.ReproduceTest;
import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.command.RerunTests;
import dev.isorun.internal.runner.command.RunTests;
import dev.isorun.internal.runner.command.SearchOrders;
import dev.isorun.internal.runner.command.ShowInputs;
import dev.isorun.internal.runner.command.WatchTests;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.repro.NoSuchTestException;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import dev.isorun.internal.runner.workspace.Workspace;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The runner's one entry point. It keeps a {@link Workspace} for each project that it is asked
 * about, so that later requests start warm, until it is closed.
 */
public final class Runner implements AutoCloseable {
  private final Map<List<Path>, Workspace> workspaces = new HashMap<>();

  /**
   * Carries out a request on the calling thread. None of its tests runs afterwards.
   *
   * @param reporters follow a run, a rerun or a search, beside those that the options ask for
   * @param cancellation ends this request, and no later one
   * @throws UsageException if the request or a file that it names is wrong
   * @throws SetupException if the build, discovery, a launcher or the disk fails
   */
  public synchronized RunVerdict run(
      Request request,
      RunEnvironment environment,
      List<Reporter> reporters,
      Cancellation cancellation) {
    RunVerdict verdict;
    try {
      verdict =
          dispatch(
              request, new RequestContext(environment, reporters, cancellation, this::workspaceOf));
    } catch (NoSuchTestException e) {
      verdict = new RunVerdict(RunVerdict.Kind.NO_TESTS, e.getMessage());
    } catch (RuntimeException e) {
      if (cancellation.reason() != Cancellation.Reason.INTERRUPT) {
        throw e;
      }
      environment.err().println("interrupted");
      return RunVerdict.INTERRUPTED;
    }
    if (cancellation.reason() == Cancellation.Reason.INTERRUPT) {
      return RunVerdict.INTERRUPTED;
    }
    if (verdict.reason() != null) {
      environment.terminal(request.options()).quotedError(verdict.reason());
    }
    return verdict;
  }

  private Workspace workspaceOf(Configuration project) {
    return workspaces.computeIfAbsent(
        List.of(project.root(), project.state().path()),
        key -> new Workspace(project.root(), project.state()));
  }

  /** Ends the templates that the workspaces have kept. */
  @Override
  public synchronized void close() {
    workspaces.values().forEach(Workspace::close);
  }

  private static RunVerdict dispatch(Request request, RequestContext context) {
    if (request instanceof Request.Run run) {
      return RunTests.run(run, Run.Goal.STAND_FOR_BUILD, context);
    } else if (request instanceof Request.Watch watch) {
      return WatchTests.watch(watch, context);
    } else if (request instanceof Request.ListTests list) {
      return ListTests.list(list, context);
    } else if (request instanceof Request.Inputs inputs) {
      return ShowInputs.show(inputs, context);
    } else if (request instanceof Request.Rerun rerun) {
      return RerunTests.rerun(rerun, context);
    } else if (request instanceof Request.Repro repro) {
      return ReproduceTest.repro(repro, context);
    } else if (request instanceof Request.Bisect bisect) {
      return SearchOrders.bisect(bisect, context);
    } else if (request instanceof Request.Audit audit) {
      return SearchOrders.audit(audit, context);
    } else if (request instanceof Request.Compare compare) {
      return ReadResults.compare(compare, context.environment());
    } else if (request instanceof Request.Merge merge) {
      return ReadResults.merge(merge, context.environment());
    }
    return ReadResults.report((Request.Report) request, context.environment());
  }
}
