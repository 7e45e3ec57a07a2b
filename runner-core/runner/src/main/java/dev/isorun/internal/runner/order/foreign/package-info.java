/** Recovers the order and the JVM of a run that was made elsewhere. */
@NullMarked
package dev.isorun.internal.runner.order.foreign;

import org.jspecify.annotations.NullMarked;
