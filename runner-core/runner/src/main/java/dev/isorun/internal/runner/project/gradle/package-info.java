/** Starts Gradle with an init script, and turns its test tasks into modules. */
@NullMarked
package dev.isorun.internal.runner.project.gradle;

import org.jspecify.annotations.NullMarked;
