package dev.isorun.internal.transport.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.Header;
import dev.isorun.transport.testing.JvmSignals;
import dev.isorun.transport.testing.StandIns;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SignalGuardTest {
  @Test
  void aLibraryThatTakesSigsegvKillsTheJvmUnlessGuarded() {
    String thief = StandIns.build("signal_thief").toString();

    assertThat(
            Child.run(Map.of(), Child.java(Victim.class.getName(), "unguarded", thief)).exitCode())
        .isEqualTo(42);
    assertThat(
            Child.run(Map.of(), Child.java(Victim.class.getName(), "guarded", thief)).succeeded())
        .contains("survived");
  }

  @Test
  void sigactionMatchesItsHeader() {
    new Header("signal.h").constantsOf(SignalGuard.class).verify();
  }

  @Test
  void aWrongConstantFailsTheHeaderCheck() {
    assertThatThrownBy(new Header("signal.h").value("SIGSEGV", 12)::verify)
        .hasMessageContaining("SIGSEGV");
    assertThatThrownBy(new Header("signal.h").functions("int", "raise(long)")::verify)
        .hasMessageContaining("raise");
  }

  static final class Victim {
    public static void main(String[] args) {
      if (args[0].equals("guarded")) {
        SharedLibrary.load("the thief", List.of(args[1]), List.of(), "");
      } else {
        NativeLibrary.getInstance(args[1]);
      }
      JvmSignals.raise();
      System.out.println("survived");
    }
  }
}
