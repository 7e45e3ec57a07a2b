/** Runs inside the user's Gradle, and applies the script that hands Test tasks to isorun. */
package dev.isorun.internal.gradle;
