/** Replays a recorded test, alone or after others. */
@NullMarked
package dev.isorun.internal.runner.repro;

import org.jspecify.annotations.NullMarked;
