package dev.isorun.internal.fork.model;

/** Which of a test's GPUs each of its ranks can see. */
public enum GpuVisibility {
  /** Only its own, so it always uses device 0. */
  OWN,
  /** All that the test has on its node, so it picks one by its local rank. */
  SHARED
}
