/** Reserves nodes and GPUs for a test: on this machine, through MPI or on Slurm. */
@NullMarked
package dev.isorun.internal.fork.launch;

import org.jspecify.annotations.NullMarked;
