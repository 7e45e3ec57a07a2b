package dev.isorun.internal.runner.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class TerminalTest {
  @Test
  void theLiveLineStaysBelowWhatIsPrinted() {
    ByteArrayOutputStream screen = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(screen, true, UTF_8);
    Terminal terminal =
        new Terminal(out, out, Terminal.Verbosity.NORMAL, new Terminal.Colors(true, false), true);

    terminal.status("1/2");
    terminal.warn("once");
    terminal.warn("once");
    terminal.status("");

    assertThat(screen.toString(UTF_8).replaceAll("\033\\[\\?7.", "").replace("\r\033[K", "|"))
        .isEqualTo("|1/2|warning: once\n|1/2|");
    assertThat(terminal.paint(Terminal.Style.GREEN, "ok")).isEqualTo("\033[32mok\033[0m");
  }

  @Test
  void anIdIsReadBackFromHowItIsShown() {
    String id = "T#a{K=one\ntwo\r\033\u0085 $1 C:\\\\new\\,\\uD800}";

    assertThat(Terminal.printable(id)).doesNotContain("\n", "\r", "\033");
    assertThat(Terminal.idShownAs(Terminal.printable(id))).isEqualTo(id);
  }

  @Test
  void aTraceKeepsTheUsersFramesAndTheJdksAboveThem() {
    String trace =
        """
        java.lang.NumberFormatException: x
        \tat java.base/java.lang.Integer.parseInt(Integer.java:1)
        \tat com.example.FooTest.bar(FooTest.java:2)
        \tat java.base/java.lang.reflect.Method.invoke(Method.java:3)
        \tat org.junit.platform.Engine.run(Engine.java:4)
        \tat java.base/java.util.ArrayList.forEach(ArrayList.java:5)
        Caused by: java.lang.AssertionError
        \tat org.junit.Assert.fail(Assert.java:6)
        \tat app//com.example.Helper.check(Helper.java:7)
        \t... 9 more
        """;

    assertThat(String.join("", Traces.trim(trace)).replaceAll("\\D", "")).isEqualTo("127");
    assertThat(Traces.trim("Error\n\tat org.junit.A.b(A.java:1)")).hasSize(2);
  }
}
