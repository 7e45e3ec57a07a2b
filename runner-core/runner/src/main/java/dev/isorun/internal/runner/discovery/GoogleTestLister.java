package dev.isorun.internal.runner.discovery;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.ranks.Placement;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Asks a GoogleTest binary for its cases.
 *
 * @param settings only its wrapper and environment are used
 */
public record GoogleTestLister(Session session, Jvm settings, Duration timeout) {
  /**
   * Lists with one plain process. If that fails and the cases would run through a launcher, lists
   * with one process there: {@code main} may need MPI's launcher, or a node with a GPU. Cases whose
   * GPUs only the launcher has are listed there at once, since their number may depend on the GPUs.
   *
   * @param command as the user wrote it
   * @param filled the same with its placeholders filled in
   */
  public GoogleTestBinary list(List<String> command, List<String> filled, Needs needs) {
    try {
      ForkHost.executable(filled.get(0), settings.environment());
    } catch (CannotStartException e) {
      if (settings.wrapper().isEmpty()) {
        throw new UsageException(
            e.getMessage() + ". Build the GoogleTest binary, or correct its path");
      }
    }
    RankNeeds one = needs.ranks() == null ? null : RankNeeds.exactly(1).underMpi();
    Needs launched = new Needs(one, needs.gpus(), Map.of(), null);
    if (needs.gpusEach() > 0
        && canLaunch(launched)
        && session.pool().leavesGpusToLauncher(launched)) {
      return listOnce(command, filled, launched);
    }
    try {
      return listOnce(command, filled, null);
    } catch (SetupException e) {
      if (!canLaunch(launched)) {
        throw e;
      }
      return listOnce(command, filled, launched);
    }
  }

  private boolean canLaunch(Needs launched) {
    ResourcePool pool = session.pool();
    return !session.host().isStopping()
        && !pool.isPlain(launched)
        && pool.whyUnmet(launched) == null;
  }

  private GoogleTestBinary listOnce(
      List<String> command, List<String> filled, @Nullable Needs launched) {
    Duration limit = TestFork.startUpLimit(timeout);
    try {
      ForkFiles files = session.files("list");
      Placement.Member lister =
          (rank, host, own, listener) ->
              new TestFork.Report(
                  GoogleTestBinary.list(filled, settings, limit, host, own), List.of(), 0);
      try {
        TestFork.Report report =
            launched == null
                ? lister.run(0, session.host(), files, outcome -> {})
                : new Placement(
                        session.pool(), launched, session.pool().firstGpus(launched), List.of())
                    .run(session.host(), files, outcome -> {}, lister);
        if (report.exit().cause() == Exit.Cause.CANCELLED) {
          throw new SetupException("the listing was interrupted");
        }
        ForkFiles used = launched == null || launched.ranks() == null ? files : files.ofRank(0);
        return GoogleTestBinary.listedIn(command, settings, report.exit(), used);
      } finally {
        FileTrees.delete(files.directory());
      }
    } catch (IOException e) {
      throw IoErrors.cannot("list GoogleTest cases in " + session.directory(), e);
    }
  }
}
