/** The test API: tests that get a JVM, an environment or a group of ranks of their own. */
@NullMarked
package dev.isorun.api;

import org.jspecify.annotations.NullMarked;
