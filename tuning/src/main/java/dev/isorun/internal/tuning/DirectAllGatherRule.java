package dev.isorun.internal.tuning;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import java.util.List;
import java.util.Map;

/** {@code rcclUseAllGatherDirect}: a small AllGather runs as grouped sends and receives. */
public final class DirectAllGatherRule {
  private static final long MIB = 1 << 20;
  private static final long OFF = -1;

  private DirectAllGatherRule() {}

  /** Whether RCCL asks the question at all. That alone turns its custom collectives on. */
  public static boolean covers(Communicator comm, Collective collective) {
    return collective == Collective.ALL_GATHER && Arch.of(comm.arch()).isTuned();
  }

  public static Ruling<Boolean> decide(Map<String, String> env, Communicator comm, long bytes) {
    IntegerParam threshold = IntegerParam.DIRECT_ALL_GATHER;
    String variable = threshold.variable();
    if (threshold.read(env) == OFF) {
      return Ruling.of(false, variable + " turns the direct AllGather off", variable);
    }
    if (comm.ranks() % 8 != 0) {
      return Ruling.of(false, "the direct AllGather needs a multiple of 8 ranks");
    }
    boolean fixed = Arch.of(comm.arch()) == Arch.GFX942 || comm.nodes() < 64;
    long most = fixed ? fixedLimit(comm) : threshold.read(env);
    return new Ruling<>(
        Long.compareUnsigned(bytes, most) <= 0,
        "AllGather runs as grouped sends and receives up to %s bytes"
            .formatted(Long.toUnsignedString(most)),
        fixed || !env.containsKey(variable) ? List.of() : List.of(variable));
  }

  private static long fixedLimit(Communicator comm) {
    if (Arch.of(comm.arch()) == Arch.GFX942) {
      return 4 * MIB;
    }
    return comm.nodes() == 1 ? 8 * MIB : 2 * MIB * comm.nodes();
  }
}
