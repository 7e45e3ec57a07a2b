/**
 * What a build that waits for isorun hands over, and the results that it gets back in its own
 * terms.
 */
@NullMarked
package dev.isorun.internal.runner.handover;

import org.jspecify.annotations.NullMarked;
