/** Runs tests in one fork, and turns the worker's events into one outcome per test. */
@NullMarked
package dev.isorun.internal.fork.run;

import org.jspecify.annotations.NullMarked;
