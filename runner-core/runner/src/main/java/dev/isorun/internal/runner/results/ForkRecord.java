package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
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
    @JsonFormat(with = JsonFormat.Feature.READ_UNKNOWN_ENUM_VALUES_AS_NULL) Start start) {

  /** A file that is read may lack a field. */
  public ForkRecord {
    java = requireNonNullElse(java, "");
    directory = requireNonNullElse(directory, ".");
    jvmArgs = List.copyOf(requireNonNullElse(jvmArgs, List.of()));
    order = List.copyOf(requireNonNullElse(order, List.of()));
    files = List.copyOf(requireNonNullElse(files, List.of()));
    inheritedOptions = requireNonNullElse(inheritedOptions, Map.of());
    start = requireNonNullElse(start, Start.FRESH);
  }
}
