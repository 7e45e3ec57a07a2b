/** Results in the forms that other programs and people read. */
@NullMarked
package dev.isorun.internal.runner.report;

import org.jspecify.annotations.NullMarked;
