package dev.isorun.internal.runner.handover;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.report.JunitTestCase;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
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

  /**
   * Answers for the {@code wanted} tests, which are those of the Surefire execution or Gradle task
   * with these facts. {@code unforgivable} fails the build even if it ignores failed tests.
   */
  public static void write(
      BuildFacts facts,
      Journal results,
      WholeOutput output,
      Predicate<TestResult> wanted,
      @Nullable String unforgivable,
      Path file) {
    begin(file, counts(results, results.tests().filter(wanted)).with("unforgivable", unforgivable));
    SurefireNames surefire = SurefireNames.of(facts);
    try (BufferedWriter out = Files.newBufferedWriter(file, APPEND)) {
      Consumer<Message> lines = line -> append(line, out, file);
      Stream<TestResult> tests = results.tests().filter(wanted);
      if (surefire == null) {
        GradleAnswer.write(tests, output, lines);
      } else {
        new SurefireAnswer(results, output, surefire, lines).write(tests);
      }
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  private static void append(Message line, Writer out, Path file) {
    try {
      out.write(line + "\n");
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  /** A line for each piece of what a test printed on one stream. */
  static Stream<Message> printed(String stream, Stream<String> pieces) {
    return pieces
        .filter(piece -> !piece.isEmpty())
        .map(piece -> new Message(stream).with("text", piece));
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

  private static Message counts(Results results, Stream<TestResult> tests) {
    Map<String, Integer> counts = new HashMap<>();
    tests
        .map(TestResult::outcome)
        .filter(outcome -> !(outcome.status() == Status.SKIPPED && outcome.empty()))
        .forEach(
            outcome -> countsFor(outcome).forEach(name -> counts.merge(name, 1, Integer::sum)));
    Message line = new Message("counts");
    Stream.of("tests", "failures", "errors", "skipped", "flakes")
        .forEach(name -> line.with(name, counts.getOrDefault(name, 0)));
    return line.with(
        "timedOut", counts.containsKey("timedOut") || !results.run().buildFailures().isEmpty());
  }

  private static List<String> countsFor(Outcome outcome) {
    return switch (outcome.status()) {
      case PASSED -> List.of("tests");
      case FLAKY -> List.of("tests", "flakes");
      case SKIPPED, NOT_RUN -> List.of("tests", "skipped");
      case FAILED, CRASHED ->
          List.of("tests", JunitTestCase.isError(outcome) ? "errors" : "failures");
      case TIMED_OUT -> List.of("tests", "errors", "timedOut");
    };
  }
}
