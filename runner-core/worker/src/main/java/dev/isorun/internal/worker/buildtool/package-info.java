/**
 * Asks the filters of Surefire or Gradle, loaded from their own jars, which tests they would run.
 */
@NullMarked
package dev.isorun.internal.worker.buildtool;

import org.jspecify.annotations.NullMarked;
