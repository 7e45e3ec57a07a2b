package dev.isorun.internal.tuning;

import java.util.Locale;
import java.util.stream.Stream;

/** The architectures that the rules tell apart. */
public enum Arch {
  GFX90A,
  GFX942,
  GFX950,
  GFX12,
  OTHER;

  /** RCCL matches the start of the name, and minds its case. */
  public static Arch of(String name) {
    return Stream.of(GFX90A, GFX942, GFX950, GFX12)
        .filter(arch -> name.startsWith(arch.toString()))
        .findFirst()
        .orElse(OTHER);
  }

  public boolean isTuned() {
    return this == GFX942 || this == GFX950;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
