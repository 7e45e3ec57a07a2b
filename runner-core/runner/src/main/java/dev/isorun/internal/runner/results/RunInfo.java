package dev.isorun.internal.runner.results;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Facts about a whole run.
 *
 * @param startedAt ISO 8601, in UTC
 * @param complete false when the run was interrupted or could not go on
 * @param planHash the same for all shards of one plan
 * @param shard as {@code I/N}
 * @param projectArgs the arguments that name the project, for {@code rerun} and {@code repro}
 */
public record RunInfo(
    String startedAt,
    long durationMs,
    boolean complete,
    String isolation,
    int jobs,
    String planHash,
    @Nullable String shard,
    List<String> projectArgs) {}
