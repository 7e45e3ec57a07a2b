/** Runs inside the user's Gradle, and applies the script that hands Test tasks to isorun. */
@NullMarked
package dev.isorun.internal.gradle;

import org.jspecify.annotations.NullMarked;
