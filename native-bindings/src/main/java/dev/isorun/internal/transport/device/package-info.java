/** Platforms, their device runtimes, and the memory and streams that those provide. */
@NullMarked
package dev.isorun.internal.transport.device;

import org.jspecify.annotations.NullMarked;
