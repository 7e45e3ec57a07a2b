/**
 * Starts workers as clones: copies, made by {@code fork()}, of a JVM that was warmed up and frozen.
 * {@link dev.isorun.internal.fork.clone.Cloner} is the entry point.
 */
@NullMarked
package dev.isorun.internal.fork.clone;

import org.jspecify.annotations.NullMarked;
