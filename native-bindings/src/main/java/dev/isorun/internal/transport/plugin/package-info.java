/** NCCL's plugins, loaded without NCCL: net plugins as a transport, and tuners. */
@NullMarked
package dev.isorun.internal.transport.plugin;

import org.jspecify.annotations.NullMarked;
