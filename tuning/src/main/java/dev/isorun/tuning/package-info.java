/** RCCL's tuning decisions. Start at {@link dev.isorun.tuning.Tuner}. This API is stable. */
@NullMarked
package dev.isorun.tuning;

import org.jspecify.annotations.NullMarked;
