/** Checks a run's results against the JUnit XML of the build's own run. */
@NullMarked
package dev.isorun.internal.runner.compare;

import org.jspecify.annotations.NullMarked;
