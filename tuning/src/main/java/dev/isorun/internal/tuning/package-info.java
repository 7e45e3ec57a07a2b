/** The tuning rules, as pure functions of an environment that also give their reasons. */
@NullMarked
package dev.isorun.internal.tuning;

import org.jspecify.annotations.NullMarked;
