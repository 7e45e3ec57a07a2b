/** The tests that a template runs to warm its frameworks. They use nothing of the project. */
@NullMarked
package dev.isorun.internal.worker.clone.samples;

import org.jspecify.annotations.NullMarked;
