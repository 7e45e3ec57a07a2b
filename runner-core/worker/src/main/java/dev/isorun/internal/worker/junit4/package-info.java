/** Runs the classes that a build hands to JUnit 4 or 3 and that the Vintage engine passes over. */
package dev.isorun.internal.worker.junit4;
