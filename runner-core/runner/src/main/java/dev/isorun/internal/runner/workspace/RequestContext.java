package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.support.Cancellation;
import java.util.List;
import java.util.function.Function;

/**
 * What a request is carried out with.
 *
 * @param workspaces gives the workspace of a project, which outlives the request
 */
public record RequestContext(
    RunEnvironment environment,
    List<Reporter> reporters,
    Cancellation cancellation,
    Function<Configuration, Workspace> workspaces) {}
