/** The commands and their options. What they do is the runner's. */
@NullMarked
package dev.isorun.internal.cli;

import org.jspecify.annotations.NullMarked;
