/** Runs and judges one of CTest's tests, as CTest does. */
@NullMarked
package dev.isorun.internal.fork.ctest;

import org.jspecify.annotations.NullMarked;
