/** Runs inside the user's Gradle, and hands the tests of its {@code Test} tasks to isorun. */
package dev.isorun.internal.gradle;
