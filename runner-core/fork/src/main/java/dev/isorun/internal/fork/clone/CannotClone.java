package dev.isorun.internal.fork.clone;

import static java.util.Objects.requireNonNull;

/** Says why there is no template or no clone. The message completes "because ...". */
class CannotClone extends Exception {
  private static final long serialVersionUID = 1;

  CannotClone(String reason) {
    super(reason, null, false, false);
  }

  /** The reason lies in one fork's tests, so other forks of its JVM may still be clones. */
  static final class ThisFork extends CannotClone {
    private static final long serialVersionUID = 1;

    ThisFork(String reason) {
      super(reason);
    }
  }

  String reason() {
    return requireNonNull(getMessage());
  }
}
