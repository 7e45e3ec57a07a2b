/** Loads shared libraries safely, and calls into them without allocating. */
@NullMarked
package dev.isorun.internal.transport.ffi;

import org.jspecify.annotations.NullMarked;
