/** Runs inside the user's Gradle for the command line, and tells the runner about the build. */
package dev.isorun.internal.gradle.probe;
