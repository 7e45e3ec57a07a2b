/** Finds the tests whose verdict depends on what ran before them, and the tests to blame. */
@NullMarked
package dev.isorun.internal.runner.order;

import org.jspecify.annotations.NullMarked;
