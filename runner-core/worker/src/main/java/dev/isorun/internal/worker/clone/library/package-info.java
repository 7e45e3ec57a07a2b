/** What cloning has to do for particular libraries, in one class for each. */
package dev.isorun.internal.worker.clone.library;
