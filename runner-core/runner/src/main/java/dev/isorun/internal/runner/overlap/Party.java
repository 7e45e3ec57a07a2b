package dev.isorun.internal.runner.overlap;

import org.jspecify.annotations.Nullable;

/**
 * Whose fork something is, as far as that decides which others it is kept apart from.
 *
 * @param id the same in each run for the same tests
 * @param testClass with its module
 * @param parallelModule its module, if the build itself runs that one's classes side by side
 */
public record Party(String id, String testClass, @Nullable String parallelModule) {
  /** Whether the build would run the two one after the other. */
  boolean isKeptApartFrom(Party other) {
    return parallelModule == null
        || !parallelModule.equals(other.parallelModule)
        || testClass.equals(other.testClass);
  }
}
