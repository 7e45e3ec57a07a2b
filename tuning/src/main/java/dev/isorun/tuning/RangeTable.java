package dev.isorun.tuning;

import dev.isorun.internal.tuning.Arch;
import java.util.HashMap;
import java.util.Map;

/** For each collective, the per-rank sizes at which LL and LL128 are used on several nodes. */
public record RangeTable(Map<Collective, Row> rows) {

  /** Sizes above {@code min} and up to {@code max}. Zero means undefined, in every field. */
  public record Range(long min, long max, long threadThreshold) {}

  /** One collective's ranges. */
  public record Row(Range ll, Range ll128) {}

  /** The table of hardware that RCCL has not tuned. */
  public static final RangeTable NONE = new RangeTable(Map.of());

  private static final Row UNDEFINED = new Row(new Range(0, 0, 0), new Range(0, 0, 0));

  private static final RangeTable GFX942 =
      new RangeTable(
          Map.of(
              Collective.REDUCE_SCATTER,
                  new Row(new Range(0, 655_360, 16), new Range(131_072, 3_211_264, 64)),
              Collective.ALL_GATHER, adjoining(98_304, 5_046_272, 16, 64),
              Collective.ALL_REDUCE, adjoining(524_288, 4_415_057, 0, 0),
              Collective.REDUCE, adjoining(4_096, 16_777_216, 0, 0),
              Collective.BROADCAST, adjoining(8_192, 33_554_432, 0, 0)));

  private static final RangeTable GFX950 =
      new RangeTable(
          Map.of(
              Collective.REDUCE_SCATTER, adjoining(65_536, 8_388_608, 16, 64),
              Collective.ALL_GATHER, adjoining(65_536, 8_388_608, 16, 64),
              Collective.ALL_REDUCE, adjoining(262_144, 70_640_910, 0, 0),
              Collective.REDUCE, adjoining(16_383, 16_777_216, 0, 0),
              Collective.BROADCAST, adjoining(2_048, 16_777_216, 0, 0)));

  /** Copies the rows. */
  public RangeTable {
    rows = Map.copyOf(rows);
  }

  /** RCCL's table for gfx942 or gfx950; {@link #NONE} for any other. */
  public static RangeTable forArch(String arch) {
    return switch (Arch.of(arch)) {
      case GFX942 -> GFX942;
      case GFX950 -> GFX950;
      case GFX90A, GFX12, OTHER -> NONE;
    };
  }

  /** A collective's ranges; all zeros if it has none. */
  public Row row(Collective collective) {
    return rows.getOrDefault(collective, UNDEFINED);
  }

  /** A copy with one row replaced. */
  public RangeTable with(Collective collective, Row row) {
    Map<Collective, Row> changed = new HashMap<>(rows);
    changed.put(collective, row);
    return new RangeTable(changed);
  }

  private static Row adjoining(long llMax, long ll128Max, long llThreads, long ll128Threads) {
    return new Row(new Range(0, llMax, llThreads), new Range(llMax, ll128Max, ll128Threads));
  }
}
