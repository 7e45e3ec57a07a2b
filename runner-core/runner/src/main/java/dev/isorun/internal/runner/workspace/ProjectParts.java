package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.runner.handover.BuildAnswer;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.freshness.QuickBuild;
import dev.isorun.internal.runner.project.load.PausedBuild;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.Cancellation;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The project of one run, in the parts in which it can be tested. As a rule that is a single part,
 * the whole. A {@link PausedBuild} gives one for each execution or task, whose tests have to run
 * before the next is asked for, and a last one for the programs of the config file.
 */
public final class ProjectParts implements Iterator<Project>, AutoCloseable {
  private final ProjectSource source;
  private final PlanRequest wanted;
  private final ProjectRequest request;
  private final @Nullable QuickBuild quick;
  private final Cancellation cancellation;
  private boolean begun;
  private @Nullable PausedBuild paused;

  ProjectParts(
      ProjectSource source,
      PlanRequest wanted,
      ProjectRequest request,
      @Nullable QuickBuild quick,
      Cancellation cancellation) {
    this.quick = quick;
    this.source = source;
    this.wanted = wanted;
    this.request = request;
    this.cancellation = cancellation;
  }

  @Override
  public boolean hasNext() {
    return paused == null ? !begun : paused.hasNext();
  }

  /** Builds as far as the next part needs. */
  @Override
  public Project next() {
    begun = true;
    if (paused == null) {
      boolean integration = source.runsIntegrationTests();
      Optional<Project> whole =
          integration
              ? Optional.empty()
              : cancellation.interruptibly(() -> source.load(wanted, request, quick));
      if (whole.isPresent()) {
        return whole.get();
      }
      paused = PausedBuild.start(source.root(), request, integration);
    }
    return cancellation.interruptibly(paused::next);
  }

  /** Whether a later part may have tests. */
  boolean mayHaveMoreTests() {
    return paused != null && !paused.isAtOnlyTests();
  }

  /** Gives the build the results of the current part, if it goes on to report or judge them. */
  public void answer(Journal results, WholeOutput output) {
    Path file = paused == null ? null : paused.answerFile();
    if (paused != null && file != null) {
      String module = paused.currentModule().name();
      BuildAnswer.write(
          paused.pausedAt(),
          results,
          output,
          test -> Objects.equals(test.module(), module),
          null,
          file);
    }
  }

  /** Why each of the build's steps after the tests has failed. */
  public List<String> failedSteps() {
    return paused == null ? List.of() : paused.failedSteps();
  }

  @Override
  public void close() {
    if (paused != null) {
      paused.close();
    }
  }
}
