package dev.isorun.tuning;

/** An element type. The ordinals are RCCL's numbers, and {@code toString} gives its names. */
public enum DataType {
  INT8("Int8", 1),
  UINT8("Uint8", 1),
  INT32("Int32", 4),
  UINT32("Uint32", 4),
  INT64("Int64", 8),
  UINT64("Uint64", 8),
  FLOAT16("Float16", 2),
  FLOAT32("Float32", 4),
  FLOAT64("Float64", 8),
  BFLOAT16("Bfloat16", 2),
  FLOAT8_E4M3("Float8e4m3", 1),
  FLOAT8_E5M2("Float8e5m2", 1);

  private final String label;
  private final int bytes;

  DataType(String label, int bytes) {
    this.label = label;
    this.bytes = bytes;
  }

  /** The width of one element. */
  public int bytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return label;
  }
}
