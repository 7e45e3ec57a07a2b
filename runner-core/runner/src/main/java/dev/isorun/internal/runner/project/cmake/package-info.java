/** Builds a CMake project, and asks CTest for its tests. */
@NullMarked
package dev.isorun.internal.runner.project.cmake;

import org.jspecify.annotations.NullMarked;
