package dev.isorun.tuning;

/** An algorithm. The ordinals are RCCL's numbers, and null stands for its {@code UNDEF}. */
public enum Algorithm {
  TREE("Tree"),
  RING("Ring"),
  COLLNET_DIRECT("CollNetDirect"),
  COLLNET_CHAIN("CollNetChain"),
  NVLS("NVLS"),
  NVLS_TREE("NVLSTree"),
  PAT("PAT");

  private final String label;

  Algorithm(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
