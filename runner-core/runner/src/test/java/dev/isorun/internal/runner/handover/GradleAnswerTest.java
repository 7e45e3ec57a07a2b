package dev.isorun.internal.runner.handover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.ReportNames;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected names are those that Gradle 8.11.1 and 9.3.1 give to their listeners. */
class GradleAnswerTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [engine:junit-jupiter]/[class:p.A] | m | m() | is shown | ,p.A,,m(),is shown
      [engine:junit-jupiter]/[class:p.A] | m | m(int)[1] | [1] 7 | ,p.A,m(int),m(int)[1],[1] 7
      [engine:junit-vintage]/[runner:p.A]/[test:m(p.B)] | p.B.m | m | m | p.A,p.B,,m,m
      [engine:junit-vintage]/[runner:p.A]/[test:v1.2(p.A)] | v1.2 | v1.2 | v1.2 | ,p.A,,v1.2,v1.2
      [engine:testng]/[class:p.A] | m | [0] 1 | [0] 1 | ,p.A,,m[0](1),m[0](1)
      [engine:testng]/[class:p.A] | m | [1] | [1] | ,p.A,,m,m
      """)
  void namesATestAsGradleDoes(
      String uniqueId, String method, String legacy, String shown, String names)
      throws IOException {
    TestResult test =
        new TestResult(
            "p.A#" + method,
            uniqueId,
            null,
            "p.A",
            method,
            shown,
            new ReportNames(legacy, "A"),
            null,
            null,
            null,
            Map.of(),
            Samples.outcome(Status.PASSED, null, null, ""),
            List.of(),
            List.of(),
            "",
            false);
    Path answer = directory.resolve("answer");
    try (Journal results =
        Samples.journal(directory, test, Samples.test("other::B#b", Status.FAILED))) {
      BuildAnswer.write(
          BuildFacts.NONE, results, new WholeOutput(), each -> each.module() == null, null, answer);
    }
    List<String> lines = Files.readAllLines(answer);
    assertThat(lines).hasSize(2);
    assertThat(Message.decode(lines.get(0)).number("tests")).isOne();
    assertThat(
            Stream.of("suite", "className", "series", "name", "displayName")
                .map(Message.decode(lines.get(1))::get))
        .containsExactly(names.split(","));
  }
}
