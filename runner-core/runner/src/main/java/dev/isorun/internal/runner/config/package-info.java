/** What the user asked for, in isorun.toml or on the command line, as immutable values. */
@NullMarked
package dev.isorun.internal.runner.config;

import org.jspecify.annotations.NullMarked;
