/** Reads the test API for a worker, and forks its tests where no worker has. */
@NullMarked
package dev.isorun.internal.api;

import org.jspecify.annotations.NullMarked;
