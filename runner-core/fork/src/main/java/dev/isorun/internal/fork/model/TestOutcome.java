package dev.isorun.internal.fork.model;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How one leaf test, or one program, ended in one fork.
 *
 * @param ranks each rank's part, if it had ranks; they then hold all the output
 */
public record TestOutcome(
    TestInfo test,
    Verdict verdict,
    long durationMs,
    List<String> warnings,
    LogSlice stdout,
    LogSlice stderr,
    List<OfRank> ranks) {
  /** How it ended on one rank. */
  public record OfRank(TestOutcome outcome, long pid) {}

  public TestOutcome(
      TestInfo test,
      Verdict verdict,
      long durationMs,
      List<String> warnings,
      LogSlice stdout,
      LogSlice stderr) {
    this(test, verdict, durationMs, warnings, stdout, stderr, List.of());
  }

  /** The same outcome with another verdict. */
  public TestOutcome with(Verdict other) {
    return new TestOutcome(test, other, durationMs, warnings, stdout, stderr, ranks);
  }

  /** The same outcome for a test with another id, with one more warning. */
  public TestOutcome movedTo(String id, String warning) {
    List<String> more = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
    return new TestOutcome(test.withId(id), verdict, durationMs, more, stdout, stderr, ranks);
  }

  public TestOutcome lasting(long millis) {
    return new TestOutcome(test, verdict, millis, warnings, stdout, stderr, ranks);
  }

  /** One of its streams as text, with a heading for each rank that wrote to it. */
  public String printed(Function<TestOutcome, LogSlice> stream) {
    StringBuilder text = new StringBuilder(stream.apply(this).read(LogSlice.KEPT_BYTES));
    for (int rank = 0; rank < ranks.size(); rank++) {
      String own = ranks.get(rank).outcome().printed(stream);
      if (!own.isEmpty()) {
        text.append("--- rank " + rank + " ---\n")
            .append(own)
            .append(own.endsWith("\n") ? "" : "\n");
      }
    }
    return text.toString();
  }
}
