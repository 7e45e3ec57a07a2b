package dev.isorun.internal.runner;

import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.support.Cancellation;
import java.util.List;

/** What {@link Runner#run} was given beside the request. */
record Caller(RunEnvironment environment, List<Reporter> reporters, Cancellation cancellation) {}
