/** Communicators: argument checks, the choice of back end, and the NCCL and MPI bindings. */
@NullMarked
package dev.isorun.internal.transport.collective;

import org.jspecify.annotations.NullMarked;
