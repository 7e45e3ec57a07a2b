package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.isorun.internal.fork.model.ReportNames;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of one leaf test in one config and cell. No text holds a lone surrogate, but any may
 * hold control characters and markup.
 *
 * @param invocation what tells it from its method's other invocations; null if it has no index
 * @param cell the matrix axes; a null value is unset
 * @param env what isorun set or unset, with secrets masked
 * @param outcome how the last attempt ended
 * @param attempts the earlier attempts, oldest first
 * @param ranks by rank
 * @param reused whether it is an earlier pass, which stands because nothing that it read has
 *     changed
 */
public record TestResult(
    String id,
    @Nullable String uniqueId,
    @Nullable String module,
    @Nullable String className,
    @Nullable String methodName,
    String displayName,
    @JsonUnwrapped ReportNames reportNames,
    @Nullable String invocation,
    @Nullable String config,
    @Nullable Map<String, @Nullable String> cell,
    Map<String, @Nullable String> env,
    @JsonUnwrapped Outcome outcome,
    List<Outcome> attempts,
    List<Outcome> ranks,
    String repro,
    boolean reused) {

  /** A file that is read may lack a field. */
  public TestResult {
    requireNonNull("".equals(id) ? null : id, "id");
    displayName = requireNonNullElse(displayName, id);
    env = requireNonNullElse(env, Map.of());
    attempts = List.copyOf(requireNonNullElse(attempts, List.of()));
    ranks = List.copyOf(requireNonNullElse(ranks, List.of()));
    repro = requireNonNullElse(repro, "");
  }

  /** The test as its worker knew it, but with the whole id. */
  public TestInfo info() {
    boolean hasEngine = uniqueId != null && uniqueId.matches("(?s)\\[engine:.*].*");
    return new TestInfo(
        id,
        hasEngine ? uniqueId : null,
        className,
        methodName,
        displayName,
        invocation,
        reportNames);
  }

  /** What people are shown: the id, or its like with the display name in place of a unique id. */
  public String label() {
    return info().goesByDisplayName()
        ? TestId.whole(
            module, className + "#" + displayName, config, requireNonNullElse(cell, Map.of()))
        : id;
  }

  public Status status() {
    return outcome.status();
  }

  /** The same test with other outcomes. */
  public TestResult with(Outcome last, List<Outcome> earlier, List<Outcome> byRank) {
    return new TestResult(
        id,
        uniqueId,
        module,
        className,
        methodName,
        displayName,
        reportNames,
        invocation,
        config,
        cell,
        env,
        last,
        earlier,
        byRank,
        repro,
        reused);
  }
}
