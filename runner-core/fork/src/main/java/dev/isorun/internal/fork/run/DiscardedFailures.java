package dev.isorun.internal.fork.run;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Verdict;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The failures of a fork's discarded attempts. If such an attempt has left a file that it wrote, a
 * later pass proves nothing: the test may have written what it expects.
 */
public final class DiscardedFailures {
  private final Map<String, Verdict> ofLastAttempt = new HashMap<>();
  private final Map<String, Verdict> standing = new HashMap<>();
  private @Nullable String leftover;

  synchronized void add(String id, Verdict verdict) {
    if (verdict.kind() == Verdict.Kind.FAILED || verdict.kind() == Verdict.Kind.CRASHED) {
      ofLastAttempt.put(id, verdict);
    }
  }

  /**
   * @param file one that it has written and that has stayed
   */
  public synchronized void attemptEnded(@Nullable String file) {
    if (file != null) {
      leftover = file;
      standing.putAll(ofLastAttempt);
    }
    ofLastAttempt.clear();
  }

  /** The verdict to report for a test of an attempt that counts. */
  synchronized Verdict judge(String id, Verdict now) {
    Verdict verdict = now.isFailure() ? now : standing.getOrDefault(id, now);
    if (leftover == null || !verdict.isFailure()) {
      return verdict;
    }
    return verdict.withMessage(
        "%s\nIts first attempt was discarded and has changed %s, so %s. Restore that file and run again: the next run avoids the second attempt"
            .formatted(
                requireNonNullElse(verdict.message(), ""),
                leftover,
                now.isFailure()
                    ? "the second may have failed on that"
                    : "the second's pass does not count"));
  }
}
