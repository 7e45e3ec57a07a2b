/** The worker's side of cloning: freezing this JVM, and making each copy a process of its own. */
package dev.isorun.internal.worker.clone;
