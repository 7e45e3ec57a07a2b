/** A project that is kept ready to run tests, and the run of one command that borrows it. */
@NullMarked
package dev.isorun.internal.runner.workspace;

import org.jspecify.annotations.NullMarked;
