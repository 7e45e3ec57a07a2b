package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.transport.TransportException;
import dev.isorun.transport.TransportException.Status;

/** Asserts on the library's one exception. */
public final class Failures {
  private Failures() {}

  public static void assertFails(Status status, String text, Runnable call) {
    assertThatThrownBy(call::run)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(
            TransportException.class, e -> assertThat(e.status()).isEqualTo(status));
  }
}
