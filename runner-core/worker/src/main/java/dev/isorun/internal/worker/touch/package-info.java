/** Tells the recorder which system properties and variables Java code reads and sets. */
package dev.isorun.internal.worker.touch;
