package dev.isorun.internal.runner.workspace;

import dev.isorun.internal.runner.Runner;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.support.Cancellation;
import java.util.List;

/** What {@link Runner#run} was given beside the request. */
public record RequestContext(
    RunEnvironment environment, List<Reporter> reporters, Cancellation cancellation) {}
