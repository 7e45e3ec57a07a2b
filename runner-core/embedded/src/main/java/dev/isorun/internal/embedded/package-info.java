/** Runs inside Maven or Gradle, on Java 8 and later, and starts the isorun.jar that it carries. */
package dev.isorun.internal.embedded;
