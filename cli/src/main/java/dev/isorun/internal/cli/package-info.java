/**
 * The commands: each parses its arguments into a request for the runner, and gives an exit code for
 * its verdict.
 */
@NullMarked
package dev.isorun.internal.cli;

import org.jspecify.annotations.NullMarked;
