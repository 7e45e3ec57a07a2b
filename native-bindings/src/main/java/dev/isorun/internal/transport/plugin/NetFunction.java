package dev.isorun.internal.transport.plugin;

/** The entries of {@code ncclNet_vN_t} that are used. They have the same place in every version. */
enum NetFunction {
  INIT("init", 1),
  DEVICES("devices", 2),
  GET_PROPERTIES("getProperties", 3),
  LISTEN("listen", 4),
  CONNECT("connect", 5),
  ACCEPT("accept", 6),
  REG_MR("regMr", 7),
  DEREG_MR("deregMr", 9),
  ISEND("isend", 10),
  IRECV("irecv", 11),
  IFLUSH("iflush", 12),
  TEST("test", 13),
  CLOSE_SEND("closeSend", 14),
  CLOSE_RECV("closeRecv", 15),
  CLOSE_LISTEN("closeListen", 16),
  /** From version 11. */
  FINALIZE("finalize", 20);

  final String field;
  final int offset;

  NetFunction(String field, int slot) {
    this.field = field;
    this.offset = slot * Long.BYTES;
  }
}
