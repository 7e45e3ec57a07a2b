package dev.isorun.internal.tuning;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.Protocol;
import dev.isorun.tuning.RangeTable;
import java.util.Map;
import java.util.Optional;

/**
 * {@code rcclUpdateCollectiveProtocol}: the protocol by message size. Empty leaves it unchanged.
 */
public final class ProtocolRule {
  private static final String VARIABLE = NameList.PROTOCOLS.variable();
  private static final double ALL_REDUCE_LL128_STRETCH = 3.8;
  private static final Map<Arch, Map<Collective, Long>> ONE_NODE_LL_MAX =
      Map.of(
          Arch.GFX942, Map.of(Collective.REDUCE_SCATTER, 352_128L),
          Arch.GFX950,
              Map.of(Collective.REDUCE_SCATTER, 1_048_576L, Collective.ALL_GATHER, 88_448L));

  private ProtocolRule() {}

  public static Ruling<Optional<Protocol>> decide(
      Map<String, String> env, Communicator comm, Collective collective, long bytes) {
    long size = sizePerRank(collective, comm.ranks(), bytes);
    if (env.containsKey(VARIABLE)) {
      return Ruling.of(Optional.empty(), VARIABLE + " is set, so the size rules are off", VARIABLE);
    }
    if (comm.nodes() == 1) {
      return onOneNode(comm, collective, size);
    }
    if (!usesRanges(comm, collective) || isUndefined(comm.ranges().row(collective))) {
      return Ruling.of(
          Optional.empty(), "no size ranges are known for " + collective + " on " + comm.arch());
    }
    return byRange(comm, collective, size);
  }

  /** Whether the ranges are needed and missing on hardware that should have them. */
  public static boolean missesRanges(
      Map<String, String> env, Communicator comm, Collective collective) {
    return !env.containsKey(VARIABLE)
        && usesRanges(comm, collective)
        && isUndefined(comm.ranges().row(collective))
        && Arch.of(comm.arch()).isTuned();
  }

  private static boolean usesRanges(Communicator comm, Collective collective) {
    return comm.nodes() >= 2 && collective.isTunable();
  }

  private static boolean isUndefined(RangeTable.Row row) {
    return row.ll().max() == 0 && row.ll128().max() == 0;
  }

  private static long sizePerRank(Collective collective, int ranks, long bytes) {
    if (!collective.isTunable() || collective == Collective.ALL_REDUCE) {
      return bytes;
    }
    if (ranks == 0) {
      throw new IllegalArgumentException(collective + " needs at least one rank");
    }
    return bytes / ranks;
  }

  private static Ruling<Optional<Protocol>> onOneNode(
      Communicator comm, Collective collective, long size) {
    Long max = ONE_NODE_LL_MAX.getOrDefault(Arch.of(comm.arch()), Map.of()).get(collective);
    if (max == null) {
      return Ruling.of(
          Optional.empty(), "no size rule covers " + collective + " on one node of " + comm.arch());
    }
    return Ruling.of(
        size <= max ? Optional.of(Protocol.LL) : Optional.empty(),
        size
            + " bytes per rank is "
            + (size <= max ? "within" : "over")
            + " the one-node LL limit of "
            + max);
  }

  private static Ruling<Optional<Protocol>> byRange(
      Communicator comm, Collective collective, long size) {
    RangeTable.Range ll = comm.ranges().row(collective).ll();
    RangeTable.Range ll128 = comm.ranges().row(collective).ll128();
    long ll128Max =
        collective == Collective.ALL_REDUCE && comm.nodes() > 2
            ? (long) (ll128.max() * ALL_REDUCE_LL128_STRETCH)
            : ll128.max();
    boolean fitsLl128 = ll128.min() < size && size <= ll128Max;
    String subject = size + " bytes per rank is ";
    String llRange = "the LL range (" + ll.min() + ", " + ll.max() + "]";
    String ll128Range = "the LL128 range (" + ll128.min() + ", " + ll128Max + "]";
    if (fitsLl128 && comm.ll128Enabled()) {
      return Ruling.of(Optional.of(Protocol.LL128), subject + "in " + ll128Range);
    }
    String missed = fitsLl128 ? "; it is in " + ll128Range + ", but LL128 is not enabled" : "";
    if (ll.min() < size && size <= ll.max()) {
      return Ruling.of(Optional.of(Protocol.LL), subject + "in " + llRange + missed);
    }
    return Ruling.of(
        Optional.of(Protocol.SIMPLE),
        subject + "outside " + llRange + (fitsLl128 ? missed : " and " + ll128Range));
  }
}
