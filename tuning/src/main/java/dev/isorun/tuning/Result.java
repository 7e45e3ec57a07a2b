package dev.isorun.tuning;

/** A result code. The ordinals are RCCL's numbers, and {@code toString} gives its names. */
public enum Result {
  SUCCESS("Success"),
  UNHANDLED_CUDA_ERROR("UnhandledCudaError"),
  SYSTEM_ERROR("SystemError"),
  INTERNAL_ERROR("InternalError"),
  INVALID_ARGUMENT("InvalidArgument"),
  INVALID_USAGE("InvalidUsage"),
  REMOTE_ERROR("RemoteError"),
  IN_PROGRESS("InProgress");

  private final String label;

  Result(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
