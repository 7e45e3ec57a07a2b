/** Warms the test frameworks in a JVM that is to become a template. */
package dev.isorun.internal.worker.clone.warmup;
