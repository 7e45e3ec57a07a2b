package dev.isorun.internal.runner.affected;

/** A fork's passes cannot be reused. The message completes "because ...". */
@SuppressWarnings("serial") // It is never serialized.
final class CannotReuse extends Exception {
  CannotReuse(String reason) {
    super(reason, null, false, false);
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
