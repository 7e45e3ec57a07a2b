/** The results format, and its journal, reader and writer. Record fields are the JSON fields. */
@NullMarked
package dev.isorun.internal.runner.results;

import org.jspecify.annotations.NullMarked;
