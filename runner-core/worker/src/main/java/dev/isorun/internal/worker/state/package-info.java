/** Reads and restores what is reachable from static fields, inside a fork. */
package dev.isorun.internal.worker.state;
