package dev.isorun.internal.fork.clone.template;

import static java.util.Objects.requireNonNull;

/** Says why there is no template or no clone. The message completes "because ...". */
public class CannotClone extends Exception {
  private static final long serialVersionUID = 1;

  public CannotClone(String reason) {
    super(reason, null, false, false);
  }

  /** The reason lies in one fork's tests, so other forks of its JVM may still be clones. */
  public static final class ThisFork extends CannotClone {
    private static final long serialVersionUID = 1;

    public ThisFork(String reason) {
      super(reason);
    }
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
