package dev.isorun.transport;

/** How a reduction combines the ranks' elements. */
public enum ReduceOp {
  SUM,
  PROD,
  MAX,
  MIN,
  AVG
}
