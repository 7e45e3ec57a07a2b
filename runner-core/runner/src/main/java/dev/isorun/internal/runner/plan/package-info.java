/** From discovered tests and settings to an immutable list of forks. */
@NullMarked
package dev.isorun.internal.runner.plan;

import org.jspecify.annotations.NullMarked;
