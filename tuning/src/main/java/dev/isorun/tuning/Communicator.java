package dev.isorun.tuning;

/**
 * The ranks that take part in a collective, and what RCCL knows of their hardware.
 *
 * @param arch the first GPU's name, such as {@code gfx942:sramecc+:xnack-}
 * @param ll128Enabled whether the topology or {@code RCCL_LL128_FORCE_ENABLE} allows LL128
 */
public record Communicator(
    String arch, int ranks, int nodes, boolean ll128Enabled, RangeTable ranges) {

  /** Refuses negative numbers. */
  public Communicator {
    if (ranks < 0 || nodes < 0) {
      throw new IllegalArgumentException(
          "ranks and nodes cannot be negative: " + ranks + " and " + nodes);
    }
  }

  /** With the architecture's own range table, and without LL128. */
  public static Communicator of(String arch, int ranks, int nodes) {
    return new Communicator(arch, ranks, nodes, false, RangeTable.forArch(arch));
  }

  public Communicator withLl128(boolean enabled) {
    return new Communicator(arch, ranks, nodes, enabled, ranges);
  }
}
