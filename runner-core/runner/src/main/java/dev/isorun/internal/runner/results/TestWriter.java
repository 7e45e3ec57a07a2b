package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A visitor of tests that writes somewhere, and so can fail. */
public interface TestWriter {
  void write(TestResult test) throws IOException;

  /** Stops at the first failure. */
  static void forEach(Results results, TestWriter writer) throws IOException {
    try {
      results.forEachTest(
          test -> {
            try {
              writer.write(test);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
