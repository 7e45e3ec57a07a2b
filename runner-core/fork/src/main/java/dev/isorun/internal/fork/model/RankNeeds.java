package dev.isorun.internal.fork.model;

import dev.isorun.internal.fork.base.UsageException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The group of processes that a test runs in.
 *
 * @param least ranks; a test with a fixed number has the same as {@code most}
 * @param mpi whether an MPI launcher has to start them
 * @param env the variables of single ranks, by their index
 * @param mpirun the one that its build starts them with; null if it names none
 */
public record RankNeeds(
    int least,
    int most,
    boolean powerOfTwo,
    int leastNodes,
    int mostNodes,
    boolean mpi,
    Map<Integer, Map<String, String>> env,
    @Nullable String mpirun) {
  public static final int MOST_RANKS = 1024;

  public RankNeeds {
    if (least < 1 || least > MOST_RANKS || most > MOST_RANKS) {
      throw new UsageException(
          "a test takes from 1 to 1,024 ranks, not " + (most > MOST_RANKS ? most : least));
    }
    if (most < least || leastNodes < 1 || mostNodes < leastNodes || leastNodes > most) {
      throw new UsageException(
          "no group has from %d to %d ranks on %d to %d nodes: correct the bounds"
              .formatted(least, most, leastNodes, mostNodes));
    }
    for (int rank : env.keySet()) {
      if (rank >= most) {
        throw new UsageException(
            "there is no rank %d to set a variable for: ranks count from 0 to %d"
                .formatted(rank, most - 1));
      }
    }
  }

  public RankNeeds(
      int least,
      int most,
      boolean powerOfTwo,
      int leastNodes,
      int mostNodes,
      boolean mpi,
      Map<Integer, Map<String, String>> env) {
    this(least, most, powerOfTwo, leastNodes, mostNodes, mpi, env, null);
  }

  /** So many ranks, which a build starts with this {@code mpirun}. */
  public static RankNeeds startedBy(String mpirun, int count) {
    return new RankNeeds(count, count, false, 1, MOST_RANKS, true, Map.of(), mpirun);
  }

  public static RankNeeds exactly(int count) {
    return new RankNeeds(count, count, false, 1, MOST_RANKS, false, Map.of());
  }

  /** How many ranks to start. {@code wanted} is the value of {@code --ranks}, if it was given. */
  public int count(@Nullable Integer wanted) {
    if (least == most) {
      return least;
    }
    if (wanted != null) {
      return Math.min(wanted, most);
    }
    int fewest = Math.max(least, leastNodes);
    return powerOfTwo ? Math.min(most, Integer.highestOneBit(2 * fewest - 1)) : fewest;
  }

  /** Why so many ranks will not do; null if they will. */
  public @Nullable String whyNotThisMany(int count) {
    int fewest = Math.max(least, leastNodes);
    if (count < fewest) {
      return "needs at least %d ranks, and has %d".formatted(fewest, count);
    }
    return powerOfTwo && Integer.bitCount(count) != 1
        ? "needs a power of two of ranks, and has " + count
        : null;
  }

  /** Why so many nodes will not do; null if they will. */
  public @Nullable String whyNotOnNodes(int nodes) {
    if (nodes < leastNodes) {
      return "needs at least %d nodes, and has %d".formatted(leastNodes, nodes);
    }
    return nodes > mostNodes
        ? "needs at most %d node%s, and has %d"
            .formatted(mostNodes, mostNodes == 1 ? "" : "s", nodes)
        : null;
  }

  /** The same group, which an MPI launcher has to start. */
  public RankNeeds underMpi() {
    return new RankNeeds(least, most, powerOfTwo, leastNodes, mostNodes, true, env, mpirun);
  }
}
