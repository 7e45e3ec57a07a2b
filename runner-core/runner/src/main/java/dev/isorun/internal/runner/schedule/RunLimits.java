package dev.isorun.internal.runner.schedule;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a plan is carried out.
 *
 * @param maxFailures after so many, no further test starts
 * @param maxTime after which running tests are ended too
 * @param repeat how often each fork runs
 */
public record RunLimits(int jobs, int maxFailures, @Nullable Duration maxTime, int repeat) {}
