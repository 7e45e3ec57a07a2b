package dev.isorun.internal.runner.handover;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.report.JunitXml;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the Maven extension or the Gradle plugin how the tests went, with a {@link Message} on each
 * line. The first has the counts. The tests follow, in the terms of that build.
 */
public final class BuildAnswer {
  private BuildAnswer() {}

  /** Tells the build to run these tests itself. */
  public static void decline(String reason, Path file) {
    begin(file, new Message("counts").with("declined", reason));
  }

  /** Adds the {@code wanted} tests, for the Surefire execution or Gradle task with these facts. */
  public static void appendTests(
      BuildFacts facts,
      Journal results,
      WholeOutput output,
      Predicate<TestResult> wanted,
      Path file) {
    SurefireNames surefire = SurefireNames.of(facts);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file, CREATE, APPEND))) {
      if (surefire == null) {
        GradleAnswer.write(results, output, wanted, out);
      } else {
        SurefireAnswer.write(results, output, wanted, surefire, out);
      }
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** The file lies in the shared temporary directory, and will hold the tests' output. */
  private static void begin(Path file, Message counts) {
    try {
      Files.move(Files.createTempFile(file.getParent(), "isorun-answer", null), file);
      Files.write(file, counts.encode());
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** {@code unforgivable} fails the build even if it ignores failed tests. */
  public static void write(Results results, @Nullable String unforgivable, Path file) {
    Summary summary = results.summary();
    AtomicInteger empty = new AtomicInteger();
    AtomicInteger errors = new AtomicInteger();
    results.forEachTest(
        Set.of(Status.SKIPPED), test -> empty.addAndGet(test.outcome().empty() ? 1 : 0));
    results.forEachTest(
        Status.FAILURES, test -> errors.addAndGet(JunitXml.isError(test.outcome()) ? 1 : 0));
    begin(
        file,
        new Message("counts")
            .with("tests", summary.total() - empty.get())
            .with("failures", summary.failures() - errors.get())
            .with("errors", errors)
            .with("skipped", summary.count(Status.SKIPPED) + summary.notRun() - empty.get())
            .with("flakes", summary.count(Status.FLAKY))
            .with(
                "timedOut",
                summary.count(Status.TIMED_OUT) + results.run().buildFailures().size() > 0)
            .with("unforgivable", unforgivable));
  }
}
