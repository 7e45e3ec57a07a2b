/** What a worker and the runner agree on: files, messages and the ids of tests. */
package dev.isorun.internal.worker.protocol;
