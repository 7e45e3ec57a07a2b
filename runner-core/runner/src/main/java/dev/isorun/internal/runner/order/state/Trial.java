package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.order.search.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the subject ended in one JVM. {@code failure} is null unless it failed. */
public record Trial(Result result, @Nullable Verdict failure) {
  public static final Trial NOT_RUN = new Trial(Result.SKIP, null);

  /**
   * Whether it ended as the other did. Undoing state can break a test in a new way, so two failures
   * are alike only if the same kind of exception came from the same line.
   */
  boolean isLike(Trial other) {
    return result == other.result && origin().equals(other.origin());
  }

  private List<String> origin() {
    if (failure == null || failure.kind() != Verdict.Kind.FAILED || failure.trace() == null) {
      return failure == null ? List.of() : List.of(failure.kind().name());
    }
    String type = failure.trace().split("[:\\s]", 2)[0];
    String frame =
        failure
            .trace()
            .lines()
            .filter(line -> line.startsWith("\tat "))
            .filter(
                line -> !line.matches("\tat (java|jdk|sun|org\\.junit|junit|org\\.testng)\\..*"))
            .filter(line -> !line.contains("$"))
            .findFirst()
            .orElse("");
    return List.of(type, frame);
  }
}
