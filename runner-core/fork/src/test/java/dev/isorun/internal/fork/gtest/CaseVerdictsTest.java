package dev.isorun.internal.fork.gtest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verdicts for what GoogleTest prints and reports in the cases that no fixture binary has. */
class CaseVerdictsTest {
  @TempDir Path directory;

  private List<Verdict.Kind> verdicts(int exitCode, String printed, String suites, String... names)
      throws IOException {
    ConsoleLog console = new ConsoleLog(Set.of(names));
    console.follow(Files.writeString(directory.resolve("stdout"), printed));
    XmlReport report =
        suites == null
            ? null
            : XmlReport.read(
                Files.writeString(
                    directory.resolve("report.xml"), "<testsuites>" + suites + "</testsuites>"));
    CaseVerdicts verdicts = new CaseVerdicts(exitCode, null, report, console, null, suites != null);
    return Stream.of(names)
        .map(name -> name.split("\\."))
        .map(
            parts ->
                new Target(
                    new TestInfo(parts[0] + "#" + parts[1], null, parts[0], parts[1], parts[1]),
                    parts[0],
                    null))
        .map(target -> verdicts.of(target).kind())
        .toList();
  }

  private static String suite(String name, String cases) {
    return "<testsuite name='" + name + "'>" + cases + "</testsuite>";
  }

  @Test
  void aFailureStandsWhenACaseOfTheSameNameThenPasses() throws IOException {
    String twice =
        """
        [ RUN      ] S.X
        a.cc:3: Failure
        [  FAILED  ] S.X (0 ms)
        [ RUN      ] S.X
        [       OK ] S.X (0 ms)
        """;

    assertThat(verdicts(0, twice, suite("S", "<testcase name='X'/>"), "S.X"))
        .containsExactly(Verdict.Kind.FAILED);
  }

  @Test
  void aProgramsOwnTalkOfFailureIsNone() throws IOException {
    assertThat(verdicts(0, "IB probe: Failure\n", suite("S", "<testcase name='X'/>"), "S.X"))
        .containsExactly(Verdict.Kind.PASSED);
  }

  @Test
  void aSuitesFailureInTheReportFailsOnlyThatSuite() throws IOException {
    String suites =
        suite("S", "<testcase name='X'/><testcase name=''><failure message='a.cc:3'/></testcase>")
            + suite("T", "<testcase name='Y'/>");

    assertThat(verdicts(1, "", suites, "S.X", "T.Y"))
        .containsExactly(Verdict.Kind.FAILED, Verdict.Kind.PASSED);
  }

  @Test
  void underBriefOutputAFailureIsItsCasesAlone() throws IOException {
    String suites =
        suite("S", "<testcase name='X'><failure message='a.cc:3'/></testcase><testcase name='Y'/>");

    assertThat(verdicts(1, "a.cc:3: Failure\n[  FAILED  ] S.X (0 ms)\n", suites, "S.X", "S.Y"))
        .containsExactly(Verdict.Kind.FAILED, Verdict.Kind.PASSED);
  }

  @Test
  void aRankWithNoReportThatPrintsASkipHasNotPassed() throws IOException {
    assertThat(verdicts(0, "[ RUN      ] S.X\n[  SKIPPED ] S.X (0 ms)\n", null, "S.X"))
        .containsExactly(Verdict.Kind.SKIPPED);
  }
}
