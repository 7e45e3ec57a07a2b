/** Runs a set-up that several forks have in common once, and freezes it as their template. */
@NullMarked
package dev.isorun.internal.fork.clone.setup;

import org.jspecify.annotations.NullMarked;
