package dev.isorun.internal.runner.report;

import static dev.isorun.internal.runner.results.Samples.outcome;
import static dev.isorun.internal.runner.results.Samples.test;
import static dev.isorun.internal.runner.results.Status.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.Status;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MarkdownReportTest {
  @TempDir Path directory;

  @Test
  void textFromTestsCannotLeaveItsCode() {
    try (Journal journal =
        Samples.journal(
            directory,
            test("A#`<b>\n# x", null, outcome(FAILED, "```\n@someone \0", null, "")),
            test("A#b", Status.NOT_RUN))) {
      Path file = directory.resolve("report.md");
      MarkdownReport.write(journal, List.of(Samples.VICTIM), file);
      assertThat(file)
          .content()
          .startsWith("## isorun: failed\n\n2 tests: 1 failed, 1 not run, in 1.5s.\n")
          .contains(
              "#### `` A#`<b>\\n# x `` failed\n",
              "````text\n```\n@someone \\u0000\n````\n",
              "### Not run\n\n- `A#b`\n",
              "culprit: com.example.LoadTest#fills\n");
    }
  }

  @Test
  void staysUnderTheMebibyteThatGithubAllowsASummary() {
    String large = "漢".repeat(20_000);
    try (Journal journal = Samples.journal(directory)) {
      for (int i = 0; i < 100; i++) {
        journal.record(test("A#a" + i, null, outcome(FAILED, large, large, large)));
      }
      Path file = directory.resolve("report.md");
      MarkdownReport.write(journal, List.of(), file);
      assertThat(file.toFile().length()).isLessThan(1 << 20);
      assertThat(file).content().contains("And 70 more.", "characters left out");
    }
  }
}
