package dev.isorun.internal.fork.clone.plan;

import static java.util.Objects.requireNonNull;

/** Says why there is no template or no clone. The message completes "because ...". */
public final class CannotClone extends Exception {
  private static final long serialVersionUID = 1;

  public CannotClone(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
