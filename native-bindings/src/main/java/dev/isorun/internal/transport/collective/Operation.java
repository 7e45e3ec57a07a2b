package dev.isorun.internal.transport.collective;

/** What a communicator can do. */
enum Operation {
  SEND("Send"),
  RECV("Recv"),
  ALL_REDUCE("AllReduce"),
  BROADCAST("Broadcast"),
  REDUCE("Reduce"),
  ALL_GATHER("AllGather"),
  REDUCE_SCATTER("ReduceScatter");

  /** Its name in NCCL, after the prefix. */
  final String label;

  Operation(String label) {
    this.label = label;
  }

  boolean reduces() {
    return this == ALL_REDUCE || this == REDUCE || this == REDUCE_SCATTER;
  }

  boolean isPointToPoint() {
    return this == SEND || this == RECV;
  }
}
