/** Values that describe tests: their ids, what they need, and how they ended. */
@NullMarked
package dev.isorun.internal.fork.model;

import org.jspecify.annotations.NullMarked;
