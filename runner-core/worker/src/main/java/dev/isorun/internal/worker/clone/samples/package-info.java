/** The tests that a template runs to warm its frameworks. They use nothing of the project. */
package dev.isorun.internal.worker.clone.samples;
