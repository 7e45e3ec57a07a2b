/** Finds out what a machine has of the things that isorun can use. */
@NullMarked
package dev.isorun.internal.runner.doctor;

import org.jspecify.annotations.NullMarked;
