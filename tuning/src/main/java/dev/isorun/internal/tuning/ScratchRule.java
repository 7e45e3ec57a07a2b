package dev.isorun.internal.tuning;

import org.jspecify.annotations.Nullable;

/** {@code validHsaScratchEnvSetting}: whether RCCL starts on this runtime and firmware. */
public final class ScratchRule {
  public static final String VARIABLE = "HSA_NO_SCRATCH_RECLAIM";

  private static final int OLDEST_HIP = 60_443_484;

  private ScratchRule() {}

  public static Ruling<Boolean> decide(
      @Nullable String value, int hipVersion, int firmwareVersion, String archName) {
    Arch arch = Arch.of(archName);
    if (!arch.isTuned()) {
      return Ruling.of(true, "only gfx942 and gfx950 are checked");
    }
    if ("1".equals(value)) {
      return Ruling.of(true, VARIABLE + " is 1", VARIABLE);
    }
    int oldestFirmware = arch == Arch.GFX942 ? 177 : 24;
    return Ruling.of(
        hipVersion >= OLDEST_HIP && firmwareVersion >= oldestFirmware,
        "to start, "
            + arch
            + " needs "
            + VARIABLE
            + "=1, or at least HIP 6.4.43484 and firmware "
            + oldestFirmware);
  }
}
