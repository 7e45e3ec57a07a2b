package dev.isorun.internal.fork.os;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.Shell;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What each system's class answers without asking its system. */
class OperatingSystemsTest {
  @Test
  void anExitCodeIsNamedAsItsSystemMeansIt() {
    assertThat(new Linux().signal(138)).isEqualTo("SIGUSR1");
    assertThat(new MacOs().signal(138)).isEqualTo("SIGBUS");
    assertThat(new MacOs().signal(139)).isEqualTo("SIGSEGV");
    assertThat(new Windows().signal(139)).isNull();
    assertThat(new Windows().signal(-1)).isNull();
    assertThat(new Windows().signal(0xC0000005)).isEqualTo("EXCEPTION_ACCESS_VIOLATION");
    assertThat(new Windows().signal(0xC0000142)).isEqualTo("status 0xC0000142");
  }

  @Test
  void macOsRestoresTheLoadersVariablesBehindAWrapper() {
    assertThat(new MacOs().afterWrapper(Map.of("DYLD_INSERT_LIBRARIES", "/a b/libjsig.dylib")::get))
        .containsExactly("/usr/bin/env", "DYLD_INSERT_LIBRARIES=/a b/libjsig.dylib");
    assertThat(new MacOs().afterWrapper(name -> null)).isEmpty();
  }

  @Test
  void windowsQuotesForTheShellThatStartedIsorun() {
    String cmd = "C:\\Windows\\System32\\cmd.exe";
    assertThat(Windows.shellAmong(List.of(cmd, "C:\\Windows\\explorer.exe"))).isEqualTo(Shell.CMD);
    assertThat(Windows.shellAmong(List.of(cmd, "C:\\7\\pwsh.exe"))).isEqualTo(Shell.POWERSHELL);
    assertThat(Windows.shellAmong(List.of("C:\\Git\\bin\\bash.exe"))).isEqualTo(Shell.POSIX);
  }
}
