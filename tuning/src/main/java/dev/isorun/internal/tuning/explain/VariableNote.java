package dev.isorun.internal.tuning.explain;

import org.jspecify.annotations.Nullable;

/**
 * What became of a variable that is set.
 *
 * @param file the RCCL config file that set it; null for the environment
 */
public record VariableNote(
    String name, String value, @Nullable String file, Status status, String note) {

  /** Whether it had a say. */
  public enum Status {
    USED("used"),
    IGNORED("ignored"),
    INVALID("invalid"),
    NOT_MODELLED("notModelled");

    private final String label;

    Status(String label) {
      this.label = label;
    }

    @Override
    public String toString() {
      return label;
    }
  }
}
