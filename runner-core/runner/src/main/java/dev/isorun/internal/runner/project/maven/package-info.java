/** Starts Maven with the probe in it, and turns Surefire's executions into modules. */
@NullMarked
package dev.isorun.internal.runner.project.maven;

import org.jspecify.annotations.NullMarked;
