package dev.isorun.internal.runner.results;

import dev.isorun.internal.fork.clone.Start;
import java.util.List;
import java.util.Map;

/**
 * One process that a run started for tests.
 *
 * @param jvmArgs from the build and the user, without what isorun adds; secrets are masked
 * @param directory relative to the project where it lies inside it
 * @param startMs since the start of the run
 * @param setUpMs the part of {@code durationMs} that was spent outside tests
 * @param order the ids of its tests as they started
 * @param files what was kept of it: logs, a thread dump, an hs_err file
 * @param inheritedOptions {@code JAVA_TOOL_OPTIONS} and its like, where the fork inherited them
 * @param start {@link Start#CLONE} or {@link Start#FRESH}
 */
public record ForkRecord(
    String java,
    List<String> jvmArgs,
    String directory,
    int slot,
    long startMs,
    long setUpMs,
    long durationMs,
    List<String> order,
    List<String> files,
    boolean clearEnv,
    long timeoutMs,
    Map<String, String> inheritedOptions,
    Start start) {}
