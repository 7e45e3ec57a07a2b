/** Tells the runner which code a clone has used, and prepares that code in a later template. */
package dev.isorun.internal.worker.clone.learn;
