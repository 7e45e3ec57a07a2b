/** Patterns and ids that pick tests, and the scan for classes that they may be in. */
@NullMarked
package dev.isorun.internal.runner.select;

import org.jspecify.annotations.NullMarked;
