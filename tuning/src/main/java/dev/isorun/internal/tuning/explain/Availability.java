package dev.isorun.internal.tuning.explain;

import dev.isorun.internal.tuning.Arch;
import dev.isorun.internal.tuning.IntegerParam;
import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Protocol;
import java.util.Map;
import java.util.Optional;

/**
 * Why RCCL leaves an algorithm, a protocol or a pair out of its cost table; empty if it does not.
 */
record Availability(Map<String, String> env, Communicator comm, Collective collective) {
  Optional<String> against(Algorithm algorithm) {
    boolean allReduce = collective == Collective.ALL_REDUCE;
    boolean sharded =
        collective == Collective.ALL_GATHER || collective == Collective.REDUCE_SCATTER;
    String absent = collective + " has no " + algorithm + " algorithm";
    return switch (algorithm) {
      case RING -> Optional.empty();
      case TREE -> unless(allReduce, absent);
      case NVLS, NVLS_TREE, COLLNET_DIRECT -> Optional.of(algorithm + " needs NVIDIA's NVSwitch");
      case COLLNET_CHAIN ->
          unless(allReduce, absent)
              .or(
                  () ->
                      unless(
                          IntegerParam.COLLNET_ENABLE.isOn(env) && comm.nodes() > 1,
                          "CollNetChain needs NCCL_COLLNET_ENABLE=1 and several nodes"));
      case PAT ->
          unless(sharded, absent)
              .or(
                  () ->
                      unless(
                          IntegerParam.PAT_ENABLE.isOn(env) && comm.nodes() == comm.ranks(),
                          "PAT needs NCCL_PAT_ENABLE=1 and one rank per node"));
    };
  }

  Optional<String> against(Protocol protocol) {
    Arch arch = Arch.of(comm.arch());
    return switch (protocol) {
      case LL -> unless(arch != Arch.GFX12, "LL is off on gfx12");
      case LL128 ->
          unless(arch == Arch.GFX90A || arch.isTuned(), "LL128 needs gfx90a, gfx942 or gfx950")
              .or(() -> unless(comm.ll128Enabled(), "LL128 is not enabled"));
      case SIMPLE -> Optional.empty();
    };
  }

  /** Only what holds for the two together. */
  Optional<String> against(Algorithm algorithm, Protocol protocol) {
    if (algorithm == Algorithm.PAT) {
      return unless(protocol == Protocol.SIMPLE, "PAT has only Simple");
    }
    return unless(
        algorithm != Algorithm.TREE
            || protocol != Protocol.SIMPLE
            || comm.nodes() > 1
            || !Arch.of(comm.arch()).isTuned(),
        "Tree with Simple is left out on one node of " + Arch.of(comm.arch()));
  }

  private static Optional<String> unless(boolean available, String reason) {
    return available ? Optional.empty() : Optional.of(reason);
  }
}
