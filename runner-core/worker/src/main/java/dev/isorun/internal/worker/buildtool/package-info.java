/**
 * Asks the filters of Surefire or Gradle, loaded from their own jars, which tests they would run.
 */
package dev.isorun.internal.worker.buildtool;
