package dev.isorun.internal.fork.model;

import dev.isorun.internal.fork.base.UsageException;

/** Which of a test's GPUs each of its ranks can see. */
public enum GpuVisibility {
  /** Only its own, so it always uses device 0. */
  OWN,
  /** All that the test has on its node, so it picks one by its local rank. */
  SHARED;

  public static GpuVisibility parse(String text) {
    return switch (text) {
      case "own" -> OWN;
      case "shared" -> SHARED;
      default ->
          throw new UsageException("'" + text + "' is not a GPU visibility: write own or shared");
    };
  }
}
