package dev.isorun.internal.fork.run;

import dev.isorun.internal.fork.model.Verdict;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The failures of a fork that were discarded only because they came after a wait. If their attempt
 * has left a file changed, a later pass proves nothing: the test may have rewritten what it
 * expects.
 */
public final class DiscardedFailures {
  private final Map<String, Verdict> ofLastAttempt = new HashMap<>();
  private final Map<String, Verdict> standing = new HashMap<>();

  synchronized void add(String id, Verdict failure) {
    ofLastAttempt.put(id, failure);
  }

  /**
   * @param leftover a file that it has changed and that could not be put back
   */
  public synchronized void attemptEnded(@Nullable String leftover) {
    if (leftover != null) {
      ofLastAttempt.forEach(
          (id, failure) ->
              standing.put(
                  id,
                  new Verdict(
                      Verdict.Kind.FAILED,
                      "%s\nIt failed so after waiting for another fork, and passed on what it had left in %s. Restore that and run again; the two are now planned apart"
                          .formatted(failure.message(), leftover),
                      failure.trace(),
                      null,
                      null)));
    }
    ofLastAttempt.clear();
  }

  /** The verdict to report for a test of an attempt that counts. */
  synchronized Verdict judge(String id, Verdict now) {
    return now.isFailure() ? now : standing.getOrDefault(id, now);
  }
}
