package dev.isorun.internal.gradle.task;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PrintedExceptionTest {
  @Test
  void keepsTheTypeTheMessageTheFramesAndTheCause() {
    String trace =
        """
        a.Wrong$Kind: two
        lines
        \tat java.base/a.B.c(B.java:7)
        Caused by: a.Root
        \tat a.D.<init>(Native Method)
        """;

    Throwable thrown = PrintedException.parse(trace, "unused");

    assertThat(thrown).hasToString("a.Wrong$Kind: two\nlines").hasMessage("two\nlines");
    assertThat(thrown.getStackTrace())
        .containsExactly(new StackTraceElement("a.B", "c", "B.java", 7));
    assertThat(thrown.getCause()).hasToString("a.Root");
    assertThat(thrown.getCause().getStackTrace()[0].getMethodName()).isEqualTo("<init>");
  }

  @Test
  void crashHasOnlyItsMessage() {
    assertThat(PrintedException.parse("", "killed by SIGABRT")).hasMessage("killed by SIGABRT");
  }
}
