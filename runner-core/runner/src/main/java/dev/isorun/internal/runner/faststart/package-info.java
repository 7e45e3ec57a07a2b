/** Makes a JVM per test cheap, with class-data archives and flags for short lives. */
@NullMarked
package dev.isorun.internal.runner.faststart;

import org.jspecify.annotations.NullMarked;
