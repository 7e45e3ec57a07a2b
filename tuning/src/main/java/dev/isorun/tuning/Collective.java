package dev.isorun.tuning;

/** An operation. The ordinals are RCCL's numbers, and {@code toString} gives its names. */
public enum Collective {
  BROADCAST("Broadcast"),
  REDUCE("Reduce"),
  ALL_GATHER("AllGather"),
  REDUCE_SCATTER("ReduceScatter"),
  ALL_REDUCE("AllReduce"),
  SEND_RECV("SendRecv"),
  SEND("Send"),
  RECV("Recv"),
  ALL_TO_ALL_PIVOT("AllToAllPivot");

  private final String label;

  Collective(String label) {
    this.label = label;
  }

  /** Whether it has a row in the range tables, and in {@code NCCL_PROTO} and {@code NCCL_ALGO}. */
  public boolean isTunable() {
    return compareTo(ALL_REDUCE) <= 0;
  }

  @Override
  public String toString() {
    return label;
  }
}
