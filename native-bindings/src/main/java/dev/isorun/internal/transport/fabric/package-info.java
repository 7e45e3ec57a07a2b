/** The net transport on libfabric: eager sends and RDMA writes over one reliable endpoint. */
@NullMarked
package dev.isorun.internal.transport.fabric;

import org.jspecify.annotations.NullMarked;
