package dev.isorun.internal.tuning.explain;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Message sizes as people write them. K, M, G and T are powers of 1024, as in rccl-tests. */
public final class Sizes {
  private static final String UNITS = "KMGT";
  private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([KMGT])I?)?B?");

  private Sizes() {}

  /**
   * Reads {@code 4096}, {@code 64K}, {@code 1.5MB} or {@code 1GiB}; empty unless it is whole bytes.
   */
  public static OptionalLong parse(String text) {
    Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!size.matches()) {
      return OptionalLong.empty();
    }
    long unit = size.group(2) == null ? 1 : 1L << (10 * (1 + UNITS.indexOf(size.group(2))));
    try {
      return OptionalLong.of(
          new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit)).longValueExact());
    } catch (ArithmeticException e) {
      return OptionalLong.empty();
    }
  }

  /** The powers of two from 1K that are less than {@code last}, and then that. */
  public static List<Long> sweep(long last) {
    List<Long> sizes = new ArrayList<>();
    for (long size = 1024; size > 0 && size < last; size *= 2) {
      sizes.add(size);
    }
    sizes.add(last);
    return sizes;
  }

  /** In the largest unit that divides the size. */
  static String format(long bytes) {
    int unit = bytes == 0 ? 0 : Math.min(UNITS.length(), Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * unit)) + (unit == 0 ? "B" : UNITS.substring(unit - 1, unit));
  }
}
