package dev.isorun.internal.fork.ctest;

import dev.isorun.internal.fork.model.LogSlice;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;

/**
 * Looks for an expression in a test's output as CTest has it: each line, the last too, ends with
 * one line feed and no carriage return, and a zero byte also ends a line.
 */
final class OutputSearch {
  private final OutputPattern pattern;
  private long returns;
  private boolean inLine;

  private OutputSearch(OutputPattern pattern) {
    this.pattern = pattern;
  }

  /** The first of the expressions that these logs hold, taken as one text. */
  static Optional<String> firstFound(List<String> expressions, List<LogSlice> output) {
    return expressions.stream()
        .filter(
            expression ->
                OutputPattern.compile(expression)
                    .map(pattern -> new OutputSearch(pattern).finds(output))
                    .orElse(false))
        .findFirst();
  }

  private boolean finds(List<LogSlice> output) {
    output.stream().filter(slice -> slice.to() > slice.from()).forEach(this::read);
    if (inLine) {
      feedReturns();
      pattern.feed('\n');
    }
    return pattern.finish();
  }

  private void read(LogSlice slice) {
    byte[] buffer = new byte[8192];
    try (RandomAccessFile in = new RandomAccessFile(slice.file().toFile(), "r")) {
      in.seek(slice.from());
      long left = slice.to() - slice.from();
      for (int count = 0; left > 0 && count >= 0; left -= count) {
        count = in.read(buffer, 0, (int) Math.min(buffer.length, left));
        for (int i = 0; i < count; i++) {
          take(buffer[i] & 0xff);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void take(int value) {
    inLine = value != '\n' && value != 0;
    if (value == '\r') {
      returns++;
    } else if (inLine) {
      feedReturns();
      pattern.feed(value);
    } else {
      returns = 0;
      pattern.feed('\n');
    }
  }

  private void feedReturns() {
    for (; returns > 0; returns--) {
      pattern.feed('\r');
    }
  }
}
