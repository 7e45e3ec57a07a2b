/** What a person sees in the terminal. */
@NullMarked
package dev.isorun.internal.runner.console;

import org.jspecify.annotations.NullMarked;
