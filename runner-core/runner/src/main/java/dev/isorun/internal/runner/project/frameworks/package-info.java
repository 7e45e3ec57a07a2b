/** Finds the test frameworks on a module's class path, and supplies the jars that they lack. */
@NullMarked
package dev.isorun.internal.runner.project.frameworks;

import org.jspecify.annotations.NullMarked;
