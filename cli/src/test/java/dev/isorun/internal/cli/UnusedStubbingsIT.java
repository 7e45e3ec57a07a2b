package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mockito's JUnit 4 runner looks for unused stubbings only when it runs a whole class. */
class UnusedStubbingsIT {
  private static final String CHECK =
      "[engine:junit-vintage]/[runner:com.example.UnusedStubbingTest]"
          + "/[dynamic:unnecessary Mockito stubbings(com.example.UnusedStubbingTest)]";

  @TempDir Path directory;

  @Test
  void theyFailARunWithTheDefaultIsolationUntilTheyAreUsed() {
    Isorun isorun = Isorun.in(directory);

    Ran ran = CloningFixture.run(isorun, directory, "-t", "UnusedStubbingTest").exitedWith(1);

    assertThat(ran.out()).contains("2 passed, 1 failed", "isorun repro '" + CHECK + "'");
    Ran again = isorun.run("repro", CHECK).exitedWith(1);
    assertThat(again.out() + again.err()).contains("UnnecessaryStubbingException");
    assertThat(isorun.run("rerun", "-DuseAll=true").exitedWith(0).verdicts()).hasSize(2);
  }
}
