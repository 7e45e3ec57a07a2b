/**
 * Gets the modules from whichever build a directory holds: all at once, or one at each pause of the
 * build.
 */
@NullMarked
package dev.isorun.internal.runner.project.load;

import org.jspecify.annotations.NullMarked;
