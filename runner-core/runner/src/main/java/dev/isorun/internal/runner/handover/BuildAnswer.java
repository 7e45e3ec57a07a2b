package dev.isorun.internal.runner.handover;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.report.JunitXml;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells the Maven extension or the Gradle plugin how the tests went, in the format of {@link
 * BuildFacts}. The first line has the counts. The tests follow, in the terms of that build.
 */
public final class BuildAnswer {
  private BuildAnswer() {}

  /** Tells the build to run these tests itself. */
  public static void decline(String reason, Path file) {
    try (Writer out = create(file)) {
      out.write(BuildFacts.line("declined", reason));
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** Adds the {@code wanted} tests, for the Surefire execution or Gradle task with these facts. */
  public static void appendTests(
      BuildFacts facts,
      Journal results,
      WholeOutput output,
      Predicate<TestResult> wanted,
      Path file) {
    SurefireNames surefire = SurefireNames.of(facts);
    try (Writer out = Files.newBufferedWriter(file, CREATE, APPEND)) {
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
  private static Writer create(Path file) throws IOException {
    Files.move(Files.createTempFile(file.getParent(), "isorun-answer", null), file);
    return Files.newBufferedWriter(file);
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
    try (Writer out = create(file)) {
      out.write(
          BuildFacts.line(
              "counts",
              "" + (summary.total() - empty.get()),
              "" + summary.failures(),
              "" + (summary.count(Status.SKIPPED) + summary.notRun() - empty.get()),
              "" + summary.count(Status.FLAKY),
              "" + errors,
              "" + (summary.count(Status.TIMED_OUT) + results.run().buildFailures().size()),
              requireNonNullElse(unforgivable, "")));
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }
}
