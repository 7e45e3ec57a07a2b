/** Compiles edited sources with a warm javac, where that gives what the build would. */
@NullMarked
package dev.isorun.internal.runner.project.compile;

import org.jspecify.annotations.NullMarked;
