/** Decides which template each fork is a clone of. Nothing here starts a process. */
@NullMarked
package dev.isorun.internal.fork.clone.plan;

import org.jspecify.annotations.NullMarked;
