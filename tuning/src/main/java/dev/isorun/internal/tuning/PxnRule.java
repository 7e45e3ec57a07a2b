package dev.isorun.internal.tuning;

import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Pxn;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The first call of {@code rcclSetPxn}. */
public final class PxnRule {
  private static final Pattern DECIMAL = Pattern.compile("\\s*([+-]?\\d+)");

  private PxnRule() {}

  public static Ruling<Pxn> decide(Map<String, String> env, Communicator comm) {
    String variable = IntegerParam.PXN_DISABLE.variable();
    String value = env.get(variable);
    Arch arch = Arch.of(comm.arch());
    if (value != null) {
      return Ruling.of(
          new Pxn(Optional.empty(), arch.isTuned() && atoi(value) == 0),
          variable + " is set, so it is not tuned",
          variable);
    }
    if (!arch.isTuned()) {
      return Ruling.of(new Pxn(Optional.empty(), false), "it is tuned only on gfx942 and gfx950");
    }
    int fewest = arch == Arch.GFX942 ? 64 : 32;
    boolean on = comm.ranks() >= fewest;
    return Ruling.of(new Pxn(Optional.of(!on), on), arch + " uses PXN from " + fewest + " ranks");
  }

  // The GNU C library's: the decimal prefix, clamped to 64 bits and then cut to 32.
  private static int atoi(String text) {
    Matcher number = DECIMAL.matcher(text);
    return number.lookingAt()
        ? new BigInteger(number.group(1))
            .min(BigInteger.valueOf(Long.MAX_VALUE))
            .max(BigInteger.valueOf(Long.MIN_VALUE))
            .intValue()
        : 0;
  }
}
