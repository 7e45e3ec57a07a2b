package dev.isorun.internal.gradle.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class InternalsTest {
  private static class Declared {
    private final String hidden = "value";

    private String refuse(String why) {
      throw new IllegalStateException(why + " " + hidden);
    }
  }

  /** As Gradle generates one for each task. */
  private static final class Generated extends Declared {}

  @Test
  void reachesPrivateMembersOfASuperclass() {
    assertThat(Internals.field(new Generated(), "hidden")).isEqualTo("value");
    assertThat(Internals.has(new Generated(), "refuse")).isTrue();
  }

  @Test
  void releaseThatDoesNotFitIsToldFromABrokenBuild() {
    assertThatThrownBy(() -> Internals.call(new Generated(), "refuse", "a wrong"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessage("a wrong value");
    assertThatThrownBy(() -> Internals.call(new Generated(), "refuse"))
        .isInstanceOf(LinkageError.class);
    assertThatThrownBy(() -> Internals.field(new Generated(), "gone"))
        .isInstanceOf(LinkageError.class);
  }
}
