package dev.isorun.internal.runner.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.ShardMerger;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.StoredResults;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SmallHeapTest {
  @Test
  void everyReportIsWrittenOfOutputThatIsFourTimesTheHeap(@TempDir Path directory)
      throws Exception {
    Path log = directory.resolve("log");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                LargeRun.class.getName(),
                directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(jvm.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      jvm.destroyForcibly();
    }
    assertThat(log).content().contains("25000 tests: 24750 passed, 250 failed");
    assertThat(directory.resolve("junit.xml").toFile().length()).isGreaterThan(128 << 20);
    assertThat(directory.resolve("report.html").toFile().length()).isLessThan(32 << 20);
  }

  static final class LargeRun {
    public static void main(String[] args) {
      Path directory = Path.of(args[0]);
      Path json = directory.resolve("results.json");
      String output = "x".repeat(5400);
      try (Journal journal = Journal.create(directory, Samples.run("plan", "1/1"))) {
        for (int i = 0; i < 25_000; i++) {
          String id = "core::com.example.service.Large" + i / 50 + "Test#doesWhatItShould" + i / 2;
          Status status = i % 100 == 0 ? Status.FAILED : Status.PASSED;
          journal.record(
              Samples.test(
                  id + "{K=" + i % 2 + "}",
                  Map.of("K", "" + i % 2),
                  Samples.outcome(status, null, null, output)));
          journal.record(i, Samples.fork(1, i, id));
        }
        ResultsFile.write(journal, json);
      }
      try (StoredResults results = ShardMerger.merge(List.of(json))) {
        JunitXml.write(results, directory.resolve("junit.xml"));
        HtmlReport.write(results, List.of(), directory.resolve("report.html"));
        MarkdownReport.write(results, List.of(), directory.resolve("report.md"));
        System.out.println(StatusText.of(results.summary()));
      }
    }
  }
}
