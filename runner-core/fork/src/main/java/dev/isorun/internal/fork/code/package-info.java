/** Reads the class files of a class path, without loading any. */
@NullMarked
package dev.isorun.internal.fork.code;

import org.jspecify.annotations.NullMarked;
