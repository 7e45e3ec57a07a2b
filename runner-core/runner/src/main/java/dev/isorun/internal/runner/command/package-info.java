/** The requests, a class that carries out each, and the steps that they share. */
@NullMarked
package dev.isorun.internal.runner.command;

import org.jspecify.annotations.NullMarked;
