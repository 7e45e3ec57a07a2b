/** Freezes a clone once more, between a class's set-up and its tests. */
package dev.isorun.internal.worker.clone.setup;
