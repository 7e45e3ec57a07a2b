/**
 * The runner as a library. {@link dev.isorun.internal.runner.Runner} is its entry point, and each
 * subpackage is one stage of a run.
 */
@NullMarked
package dev.isorun.internal.runner;

import org.jspecify.annotations.NullMarked;
