/** Carries out a plan: forks in slots, follow-ups and retries, and outcomes made into results. */
@NullMarked
package dev.isorun.internal.runner.schedule;

import org.jspecify.annotations.NullMarked;
