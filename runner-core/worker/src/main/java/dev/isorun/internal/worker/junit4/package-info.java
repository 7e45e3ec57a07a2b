/** Runs the classes that a build hands to JUnit 4 or 3 and that the Vintage engine passes over. */
@NullMarked
package dev.isorun.internal.worker.junit4;

import org.jspecify.annotations.NullMarked;
