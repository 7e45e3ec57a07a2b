/** Keeps forks from overlapping at a file, a port or a server. */
package dev.isorun.internal.runner.overlap;
