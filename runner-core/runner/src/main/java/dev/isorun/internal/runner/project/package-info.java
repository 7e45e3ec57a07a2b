/** What there is to test: class paths and JVM settings, from a build or the command line. */
@NullMarked
package dev.isorun.internal.runner.project;

import org.jspecify.annotations.NullMarked;
