/** The runner's stages joined up: a plan goes in, and results come out. */
@NullMarked
package dev.isorun.internal.runner;

import org.jspecify.annotations.NullMarked;
