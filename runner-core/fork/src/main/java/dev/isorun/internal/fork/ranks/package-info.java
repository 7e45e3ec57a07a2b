/** Runs a fork where its needs are met, if need be as a group of ranks with one verdict. */
@NullMarked
package dev.isorun.internal.fork.ranks;

import org.jspecify.annotations.NullMarked;
