package dev.isorun.tuning;

import java.util.Optional;

/**
 * Whether a rank may reach the network through another GPU's NIC.
 *
 * @param disabled empty when RCCL has no tuned answer, and goes by {@code NCCL_PXN_DISABLE}
 * @param customCollectives whether RCCL turns on its custom collectives
 */
public record Pxn(Optional<Boolean> disabled, boolean customCollectives) {}
