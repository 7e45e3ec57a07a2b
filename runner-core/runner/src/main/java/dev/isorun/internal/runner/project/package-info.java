/**
 * What there is to test: modules, with their class paths and JVM settings. The subpackages get them
 * from a build.
 */
@NullMarked
package dev.isorun.internal.runner.project;

import org.jspecify.annotations.NullMarked;
