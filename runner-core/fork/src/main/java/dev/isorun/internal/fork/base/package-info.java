/** Exceptions and small helpers that every other package may use. */
@NullMarked
package dev.isorun.internal.fork.base;

import org.jspecify.annotations.NullMarked;
