package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Makes the JVM take SIGSEGV in the ordinary way, which a foreign handler turns into a crash. */
public final class JvmSignals {
  private JvmSignals() {}

  public static void raise() {
    assertThatThrownBy(JvmSignals::recurse).isInstanceOf(StackOverflowError.class);
  }

  private static int recurse() {
    return recurse() + 1;
  }
}
