package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code index}th of {@code count} parts of a plan, counted from 1. */
public record Shard(int index, int count) {
  private static final Pattern FORM = Pattern.compile("(\\d{1,9})/(\\d{1,9})");

  public static Shard parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (parts.matches()) {
      Shard shard = new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
      if (shard.index >= 1 && shard.index <= shard.count) {
        return shard;
      }
    }
    throw new UsageException(
        "'" + text + "' is not a shard: write I/N with I from 1 to N, as in 2/4");
  }

  @Override
  public String toString() {
    return index + "/" + count;
  }
}
