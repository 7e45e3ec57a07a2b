package dev.isorun.internal.runner.schedule;

/**
 * How a plan is carried out.
 *
 * @param maxFailures after so many, no further test starts
 * @param repeat how often each fork runs
 * @param maxIsBuilds whether {@code maxFailures} comes from the build, and not from the user
 */
public record RunLimits(int jobs, int maxFailures, int repeat, boolean maxIsBuilds) {}
