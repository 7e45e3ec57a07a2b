/** Puts the rules together in RCCL's order, and says what decided each thing. */
@NullMarked
package dev.isorun.internal.tuning.explain;

import org.jspecify.annotations.NullMarked;
