/** Starts, watches and ends forks, and turns what a worker wrote into one outcome per test. */
@NullMarked
package dev.isorun.internal.fork;

import org.jspecify.annotations.NullMarked;
