package dev.isorun.tuning;

/** RCCL's cost table, as far as the overrides look at it: which pairs are available. */
@FunctionalInterface
public interface CostTable {
  CostTable ALL_ALLOWED = (algorithm, protocol) -> true;
  CostTable ALL_IGNORED = (algorithm, protocol) -> false;

  /** False where RCCL's cell holds {@code NCCL_ALGO_PROTO_IGNORE}. */
  boolean allows(Algorithm algorithm, Protocol protocol);

  /** This table, less one pair. */
  default CostTable without(Algorithm algorithm, Protocol protocol) {
    return (a, p) -> !(a == algorithm && p == protocol) && allows(a, p);
  }
}
