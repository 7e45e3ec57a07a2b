package dev.isorun.internal.fork.base;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write and read them. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\G\\s*(\\d+(?:\\.\\d+)?)\\s*(ms|s|m|h|$)");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Durations() {}

  /**
   * Parses {@code 500ms}, {@code 90} (seconds), {@code 2m}, {@code 1m30s} or {@code PT1M}.
   *
   * @throws UsageException unless it is one of those, from 1 ms to ten years
   */
  public static Duration parse(String text) {
    String trimmed = text.strip().toLowerCase(Locale.ROOT);
    try {
      Duration parsed = trimmed.startsWith("p") ? Duration.parse(trimmed) : sum(trimmed);
      if (parsed.toMillis() > 0 && parsed.compareTo(LONGEST) <= 0) {
        return parsed;
      }
    } catch (DateTimeParseException | ArithmeticException e) {
      // Reported below.
    }
    throw new UsageException(
        "'" + text + "' is not a duration from 1ms to ten years: write 500ms, 90, 2m or PT1M");
  }

  private static Duration sum(String text) {
    Matcher part = PART.matcher(text);
    BigDecimal millis = BigDecimal.ZERO;
    int end = 0;
    while (part.find()) {
      long unit =
          switch (part.group(2)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            default -> 1000;
          };
      millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
      end = part.end();
    }
    return end == text.length()
        ? Duration.ofMillis(millis.toBigInteger().longValueExact())
        : Duration.ZERO;
  }

  /** For people: {@code 250ms}, {@code 1.5s}, {@code 2m5s}. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    if (millis < 1000) {
      return millis + "ms";
    }
    if (millis < 60_000) {
      long tenths = millis % 1000 / 100;
      return millis / 1000 + (tenths == 0 ? "" : "." + tenths) + "s";
    }
    int seconds = duration.toSecondsPart();
    return duration.toMinutes() + "m" + (seconds == 0 ? "" : seconds + "s");
  }
}
