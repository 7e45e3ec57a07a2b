/**
 * Runs inside a fork, on Java 8 and later and on whichever JUnit Platform the project has. Reads a
 * request file, and writes an event file.
 */
package dev.isorun.internal.worker;
