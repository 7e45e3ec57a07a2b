/** What the runner asks of Windows through JNA. No other system loads these classes. */
@NullMarked
package dev.isorun.internal.runner.windows;

import org.jspecify.annotations.NullMarked;
