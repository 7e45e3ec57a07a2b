package dev.isorun.internal.runner;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.command.ListTests;
import dev.isorun.internal.runner.command.ReadResults;
import dev.isorun.internal.runner.command.ReproduceTest;
import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.command.RerunTests;
import dev.isorun.internal.runner.command.RunPipeline;
import dev.isorun.internal.runner.command.SearchOrders;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.repro.NoSuchTestException;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.util.List;
import java.util.stream.Collectors;

/** The runner's one entry point. */
public final class Runner {
  private Runner() {}

  /**
   * Carries out a request on the calling thread. Nothing that it started runs afterwards.
   *
   * @param reporters follow a run or a rerun, beside those that the options ask for
   * @throws UsageException if the request or a file that it names is wrong
   * @throws SetupException if the build, discovery, a launcher or the disk fails
   */
  public static RunVerdict run(
      Request request,
      RunEnvironment environment,
      List<Reporter> reporters,
      Cancellation cancellation) {
    RunVerdict verdict;
    try {
      verdict = dispatch(request, new RequestContext(environment, reporters, cancellation));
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
      environment
          .terminal(request.options())
          .error(
              verdict.reason().lines().map(Terminal::printable).collect(Collectors.joining("\n")));
    }
    return verdict;
  }

  private static RunVerdict dispatch(Request request, RequestContext caller) {
    if (request instanceof Request.Run run) {
      return RunPipeline.run(run, caller);
    } else if (request instanceof Request.ListTests list) {
      return ListTests.list(list, caller);
    } else if (request instanceof Request.Rerun rerun) {
      return RerunTests.rerun(rerun, caller);
    } else if (request instanceof Request.Repro repro) {
      return ReproduceTest.repro(repro, caller);
    } else if (request instanceof Request.Bisect bisect) {
      return SearchOrders.bisect(bisect, caller);
    } else if (request instanceof Request.Audit audit) {
      return SearchOrders.audit(audit, caller);
    } else if (request instanceof Request.Compare compare) {
      return ReadResults.compare(compare, caller.environment());
    } else if (request instanceof Request.Merge merge) {
      return ReadResults.merge(merge, caller.environment());
    }
    return ReadResults.report((Request.Report) request, caller.environment());
  }
}
