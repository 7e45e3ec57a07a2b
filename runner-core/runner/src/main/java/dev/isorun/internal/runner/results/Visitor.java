package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/**
 * A visitor of results that writes somewhere, and so can fail. The first failure ends the visit.
 */
public interface Visitor<T> {
  void visit(T item) throws IOException;

  static void tests(Results results, Visitor<TestResult> visitor) throws IOException {
    each(results::forEachTest, visitor);
  }

  /** A shard has none: its few cells would give a wrong condition. */
  static void matrixFindings(Results results, Visitor<MatrixFinding> visitor) throws IOException {
    if (results.run().isPartOfPlan()) {
      return;
    }
    each(
        found -> MatrixRow.forEach(results, row -> ConditionSearch.explain(row).ifPresent(found)),
        visitor);
  }

  private static <T> void each(Consumer<Consumer<T>> source, Visitor<T> visitor)
      throws IOException {
    try {
      source.accept(
          item -> {
            try {
              visitor.visit(item);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
