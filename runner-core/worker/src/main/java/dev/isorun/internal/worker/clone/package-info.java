/** The worker's side of cloning: freezing this JVM, and making each copy a process of its own. */
@NullMarked
package dev.isorun.internal.worker.clone;

import org.jspecify.annotations.NullMarked;
