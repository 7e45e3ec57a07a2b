package dev.isorun.internal.runner.report;

import static dev.isorun.internal.runner.results.Samples.outcome;
import static dev.isorun.internal.runner.results.Samples.test;
import static dev.isorun.internal.runner.results.Status.CRASHED;
import static dev.isorun.internal.runner.results.Status.FAILED;
import static dev.isorun.internal.runner.results.Status.FLAKY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.TestResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GithubReporterTest {
  private static final String TRACE =
      """
      java.lang.AssertionError: no
      \tat org.junit.Assert.fail(Assert.java:89)
      \tat app//build.Helper.check(Helper.java:7)
      \tat my.module@1.0/build.ATest$Inner.lambda$a$0(ATest.java:42)
      \tat build.ATest.a(ATest.java:40)
      """;

  @TempDir Path workspace;

  @Test
  void isOffElsewhere() {
    assertThat(GithubReporter.detect(workspace, System.out, Map.of())).isEmpty();
  }

  @Test
  void pointsAtTheFailingLineInTheRightModule() throws IOException {
    for (String file :
        List.of(
            "src/test/java/build/ATest.java",
            "core/src/test/java/build/ATest.java",
            "core/build/copy/build/ATest.java",
            "core/src/test/java/other/Assert.java",
            "util/src/main/java/build/Helper.java")) {
      Path source = workspace.resolve("project").resolve(file);
      Files.createDirectories(source.getParent());
      Files.createFile(source);
    }
    Outcome failure = outcome(FAILED, "no", TRACE, "");
    assertThat(
            annotations(
                test("build.ATest#crashes", CRASHED),
                test("build.Other#inherited", null, failure),
                test("core::build.ATest$Inner#a", null, failure),
                test("build.ATest#flaky", FLAKY)
                    .with(outcome(FLAKY, null, null, ""), List.of(failure), List.of())))
        .map(line -> line.substring(0, line.indexOf(",title=")))
        .containsExactly(
            "::error file=project/src/test/java/build/ATest.java",
            "::error file=project/util/src/main/java/build/Helper.java,line=7",
            "::error file=project/core/src/test/java/build/ATest.java,line=42",
            "::warning file=project/src/test/java/build/ATest.java,line=42");
  }

  @Test
  void aMessageCannotStartACommandAndTheSummaryIsAppended() throws IOException {
    Files.writeString(workspace.resolve("summary.md"), "earlier");
    assertThat(
            annotations(
                test("m::A#a(int,int)", null, outcome(FAILED, "5%\r\n::notice::x", null, ""))))
        .containsExactly(
            "::error title=m%3A%3AA#a(int%2Cint) failed::5%25%0D%0A::notice::x"
                + "%0A%0Aisorun repro 'm::A#a(int,int)'");
    assertThat(workspace.resolve("summary.md")).content().startsWith("earlier\n## isorun: failed");
  }

  private List<String> annotations(TestResult... tests) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Map<String, String> env =
        Map.of(
            "GITHUB_ACTIONS", "true",
            "GITHUB_WORKSPACE", workspace.toString(),
            "GITHUB_STEP_SUMMARY", workspace.resolve("summary.md").toString());
    Path project = Files.createDirectories(workspace.resolve("project"));
    try (Journal journal = Samples.journal(workspace, tests)) {
      GithubReporter.detect(project, new PrintStream(out, true, UTF_8), env)
          .orElseThrow()
          .on(new RunEvent.RunFinished(journal));
    }
    return out.toString(UTF_8).lines().toList();
  }
}
