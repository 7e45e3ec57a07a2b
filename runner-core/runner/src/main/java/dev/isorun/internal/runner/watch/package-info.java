/** What {@code isorun watch} waits for: saved files, and keys. */
@NullMarked
package dev.isorun.internal.runner.watch;

import org.jspecify.annotations.NullMarked;
