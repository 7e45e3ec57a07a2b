package dev.isorun.internal.tuning;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Protocol;
import dev.isorun.tuning.RangeTable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** {@code rcclUpdateThreadThreshold}. Empty leaves the threshold unchanged. */
public final class ThresholdRule {
  public static final List<String> VARIABLES =
      List.of("NCCL_THREAD_THRESHOLDS", "NCCL_MAX_NCHANNELS", "NCCL_MIN_NCHANNELS");

  private ThresholdRule() {}

  public static Ruling<OptionalLong> decide(
      Map<String, String> env,
      Communicator comm,
      Collective collective,
      @Nullable Protocol protocol) {
    if (comm.nodes() < 2
        || (collective != Collective.REDUCE_SCATTER && collective != Collective.ALL_GATHER)) {
      return Ruling.of(
          OptionalLong.empty(),
          "it is tuned only for ReduceScatter and AllGather on two or more nodes");
    }
    List<String> set = VARIABLES.stream().filter(env::containsKey).toList();
    if (!set.isEmpty()) {
      return new Ruling<>(
          OptionalLong.empty(), "setting " + Names.list(set) + " turns its tuning off", set);
    }
    if (protocol == null) {
      return Ruling.of(
          OptionalLong.empty(), "it depends on the protocol that the cost model picks");
    }
    // The table has no Simple column, so RCCL reads on into the LL entry of the row stored next.
    Collective next =
        collective == Collective.REDUCE_SCATTER ? Collective.ALL_GATHER : Collective.ALL_REDUCE;
    RangeTable.Range range =
        switch (protocol) {
          case LL -> comm.ranges().row(collective).ll();
          case LL128 -> comm.ranges().row(collective).ll128();
          case SIMPLE -> comm.ranges().row(next).ll();
        };
    if (range.threadThreshold() == 0) {
      return Ruling.of(OptionalLong.empty(), "the range table has none for " + protocol);
    }
    return Ruling.of(
        OptionalLong.of(Math.multiplyExact(range.threadThreshold(), comm.ranks())),
        "the range table's "
            + range.threadThreshold()
            + " for "
            + protocol
            + ", times "
            + comm.ranks()
            + " ranks");
  }
}
