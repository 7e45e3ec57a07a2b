package dev.isorun.internal.tuning;

import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A variable that RCCL reads as a number, with C's leniency. */
public record IntegerParam(String variable, long fallback) {
  public static final IntegerParam DISABLE_PIPELINING =
      new IntegerParam("RCCL_DISABLE_REDUCE_COPY_PIPELINING", 0);
  public static final IntegerParam PIPELINE_ALL_TYPES =
      new IntegerParam("RCCL_PIPELINE_ALL_DATA_TYPES", 0);
  public static final IntegerParam FORCE_LL128 = new IntegerParam("RCCL_LL128_FORCE_ENABLE", 0);
  public static final IntegerParam CHUNK_SIZE = new IntegerParam("NCCL_P2P_NET_CHUNKSIZE", 131_072);
  public static final IntegerParam PXN_DISABLE = new IntegerParam("NCCL_PXN_DISABLE", 1);

  public static final IntegerParam PAT_ENABLE = new IntegerParam("NCCL_PAT_ENABLE", 0);
  public static final IntegerParam COLLNET_ENABLE = new IntegerParam("NCCL_COLLNET_ENABLE", 0);
  public static final IntegerParam DIRECT_ALL_GATHER =
      new IntegerParam("RCCL_DIRECT_ALLGATHER_THRESHOLD", 75_497_472);

  private static final Pattern NUMBER =
      Pattern.compile("\\s*([+-]?)(?:0[xX](\\p{XDigit}+)|(0[0-7]*)|(\\d+))");

  /** Reads as {@code strtoll} does in base 0: no digits give 0, and overflow gives the fallback. */
  public long read(Map<String, String> env) {
    String text = env.getOrDefault(variable, "");
    Matcher number = NUMBER.matcher(text);
    if (!number.lookingAt()) {
      return text.isEmpty() ? fallback : 0;
    }
    return parse(number).orElse(fallback);
  }

  public boolean isOn(Map<String, String> env) {
    return read(env) != 0;
  }

  /** Whether all of the text is one number that fits. */
  public static boolean isWellFormed(String text) {
    Matcher number = NUMBER.matcher(text);
    return number.matches() && parse(number).isPresent();
  }

  private static OptionalLong parse(Matcher number) {
    int group = number.group(2) != null ? 2 : number.group(3) != null ? 3 : 4;
    int radix = group == 2 ? 16 : group == 3 ? 8 : 10;
    try {
      return OptionalLong.of(Long.parseLong(number.group(1) + number.group(group), radix));
    } catch (NumberFormatException overflow) {
      return OptionalLong.empty();
    }
  }
}
