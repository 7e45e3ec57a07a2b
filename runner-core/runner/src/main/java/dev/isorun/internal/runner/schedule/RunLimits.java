package dev.isorun.internal.runner.schedule;

/**
 * How a plan is carried out.
 *
 * @param maxFailures after so many, no further test starts
 * @param repeat how often each fork runs
 */
public record RunLimits(int jobs, int maxFailures, int repeat) {}
