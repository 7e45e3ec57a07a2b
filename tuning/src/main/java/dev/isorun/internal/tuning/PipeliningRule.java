package dev.isorun.internal.tuning;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.DataType;
import java.util.Map;
import java.util.Set;

/** {@code rcclSetPipelining}: whether reducing and copying overlap. */
public final class PipeliningRule {
  private static final long ALL_REDUCE_BYTES_PER_NODE = 1L << 28;
  private static final Set<Collective> REDUCING =
      Set.of(Collective.ALL_REDUCE, Collective.REDUCE_SCATTER, Collective.REDUCE);

  private PipeliningRule() {}

  public static Ruling<Boolean> decide(
      Map<String, String> env,
      Communicator comm,
      Collective collective,
      DataType type,
      long bytes) {
    String disable = IntegerParam.DISABLE_PIPELINING.variable();
    String allTypes = IntegerParam.PIPELINE_ALL_TYPES.variable();
    if (IntegerParam.DISABLE_PIPELINING.isOn(env)) {
      return Ruling.of(false, disable + " turns it off", disable);
    }
    if (Arch.of(comm.arch()) != Arch.GFX942) {
      return Ruling.of(false, "only gfx942 pipelines");
    }
    if (!REDUCING.contains(collective)) {
      return Ruling.of(false, "only AllReduce, ReduceScatter and Reduce are pipelined");
    }
    if (type != DataType.BFLOAT16 && !IntegerParam.PIPELINE_ALL_TYPES.isOn(env)) {
      return Ruling.of(false, "only Bfloat16 is pipelined, unless " + allTypes + " is on");
    }
    Ruling<Boolean> bySize = bySize(comm.nodes(), collective, bytes);
    return type == DataType.BFLOAT16 || !bySize.value()
        ? bySize
        : Ruling.of(true, allTypes + " admits " + type + ", and " + bySize.reason(), allTypes);
  }

  private static Ruling<Boolean> bySize(int nodes, Collective collective, long bytes) {
    if (collective != Collective.ALL_REDUCE) {
      return Ruling.of(true, "gfx942 pipelines " + collective + " at any size");
    }
    if (nodes == 1) {
      return Ruling.of(true, "gfx942 pipelines AllReduce on one node at any size");
    }
    long limit = ALL_REDUCE_BYTES_PER_NODE * Integer.highestOneBit(nodes);
    return Ruling.of(
        nodes > 1 && bytes <= limit,
        "gfx942 pipelines AllReduce on " + nodes + " nodes up to " + limit + " bytes");
  }
}
