package dev.isorun.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReflectedTest {
  private static class Base {
    private final String[] names = {"a", "b"};

    private String join(String first, String... more) {
      return first + more.length;
    }
  }

  private final Reflected mojo = new Reflected(new Base() {});

  @Test
  void privateMembersOfSupertypesAreReached() throws ReflectiveOperationException {
    assertThat(List.<Object>copyOf(mojo.elements("names"))).containsExactly("a", "b");
    assertThat(mojo.call("join", "x").target()).isEqualTo("x0");
  }

  @Test
  void aFieldOfAnotherReleaseIsEmptyButAMissingMethodIsAnError()
      throws ReflectiveOperationException {
    assertThat(mojo.get("later")).isNull();
    assertThat(mojo.entries("later")).isEmpty();
    assertThatThrownBy(() -> mojo.call("later")).isInstanceOf(NoSuchMethodException.class);
    assertThatThrownBy(() -> mojo.set("later", true)).isInstanceOf(NoSuchFieldException.class);
  }
}
