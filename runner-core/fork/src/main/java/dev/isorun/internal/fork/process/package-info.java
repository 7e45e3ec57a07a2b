/** Starts a process, enforces its timeout, and ends it together with its descendants. */
@NullMarked
package dev.isorun.internal.fork.process;

import org.jspecify.annotations.NullMarked;
