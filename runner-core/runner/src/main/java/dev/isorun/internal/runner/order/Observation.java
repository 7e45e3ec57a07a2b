package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import java.util.List;

/** The result that a test had after these others, in one JVM. */
record Observation(Target test, Result result, List<Target> before) {}
