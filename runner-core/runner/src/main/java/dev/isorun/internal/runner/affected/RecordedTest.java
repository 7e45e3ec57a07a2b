package dev.isorun.internal.runner.affected;

import dev.isorun.internal.fork.model.TestInfo;
import org.jspecify.annotations.Nullable;

/**
 * A test in a record.
 *
 * @param skipReason why it is disabled; null if it has passed
 */
public record RecordedTest(TestInfo info, @Nullable String skipReason) {}
