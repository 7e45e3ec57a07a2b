/** Finds the tests in classes, in a fork, and remembers them while the classes stay the same. */
@NullMarked
package dev.isorun.internal.runner.discovery;

import org.jspecify.annotations.NullMarked;
