package dev.isorun.tuning;

/** A protocol. The ordinals are RCCL's numbers, and null stands for its {@code UNDEF}. */
public enum Protocol {
  LL("LL"),
  LL128("LL128"),
  SIMPLE("Simple");

  private final String label;

  Protocol(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
