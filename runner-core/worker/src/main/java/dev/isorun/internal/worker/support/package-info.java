/** Helpers that know nothing of the rest of the worker. */
package dev.isorun.internal.worker.support;
