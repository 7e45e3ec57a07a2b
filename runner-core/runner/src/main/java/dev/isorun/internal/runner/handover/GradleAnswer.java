package dev.isorun.internal.runner.handover;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the probe or the plugin tells Gradle: each test, as its own test worker names it. */
public final class GradleAnswer {
  private GradleAnswer() {}

  /**
   * @param leftToOthers whether the task has tests, of which isorun's options may have chosen none
   * @param retry whether these tests have just failed, and test-retry has asked for them again
   */
  public static void appendNotes(Results results, Path file, boolean leftToOthers, boolean retry) {
    Message notes =
        new Message("notes")
            .with("leftToOthers", leftToOthers)
            .with("beyondRetries", beyondRetries(results, retry));
    try {
      Files.write(file, notes.encode(), APPEND);
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  static void write(Stream<TestResult> tests, WholeOutput output, Consumer<Message> out) {
    tests.forEach(
        test -> {
          out.accept(line(test));
          BuildAnswer.printed("StdOut", output.stdout(test)).forEach(out);
          BuildAnswer.printed("StdErr", output.stderr(test)).forEach(out);
        });
  }

  /** Why the run would not pass even if each failed test passed on a retry. */
  private static @Nullable String beyondRetries(Results results, boolean retry) {
    Summary summary = results.summary();
    List<Status> failOn = results.run().failOn();
    if (!results.run().complete() || (summary.failures() > 0 && summary.notRun() > 0)) {
      return "isorun did not run all tests, so a retry cannot make the task pass";
    }
    if (failOn.contains(Status.SKIPPED) && summary.count(Status.SKIPPED) > 0) {
      return "isorun's fail-on-skip: a test was skipped";
    }
    return failOn.contains(Status.FLAKY) && (retry || summary.count(Status.FLAKY) > 0)
        ? "isorun's fail-on-flaky: a test needed a retry"
        : null;
  }

  private static Message line(TestResult test) {
    Outcome outcome = test.outcome();
    String scanned = requireNonNullElse(test.className(), "isorun");
    String member = memberClass(test);
    String className = requireNonNullElse(member, scanned);
    String uniqueId = String.valueOf(test.info().uniqueId());
    String displayName = test.displayName();
    String name = requireNonNullElse(test.reportNames().legacyName(), displayName);
    String series = "";
    if (uniqueId.startsWith("[engine:testng]") && name.startsWith("[")) {
      // Gradle numbers only the invocations that have arguments.
      name =
          test.methodName()
              + (name.endsWith("]") && !name.contains(" ")
                  ? ""
                  : name.replaceFirst("(?s)] (.*)", "]($1)"));
      displayName = name;
    } else if (outcome.empty()
        || (uniqueId.contains("[engine:junit-jupiter]") && name.endsWith("]"))) {
      series = name.replaceFirst("(\\[\\d+])+$", "");
    } else if (name.equals(className) && outcome.status().isFailure()) {
      name = "initializationError";
      displayName = name;
    }
    return new Message("test")
        .with("suite", member == null ? "" : scanned)
        .with("className", className)
        .with(
            "classDisplayName",
            requireNonNullElse(test.reportNames().classDisplayName(), className))
        .with("series", series)
        .with("name", name)
        .with("displayName", displayName)
        .with(
            "scope",
            (test.config() == null ? "" : "@" + test.config())
                + (test.cell() == null || test.cell().isEmpty() ? "" : test.cell()))
        .with("verdict", verdict(outcome))
        .with("millis", outcome.durationMs())
        .with("message", requireNonNullElse(outcome.message(), outcome.status().key()))
        .with("trace", requireNonNullElse(outcome.stackTrace(), ""));
  }

  /** The test's own class if it ran in a suite, whose ids have that class before the method. */
  private static @Nullable String memberClass(TestResult test) {
    String method = requireNonNullElse(test.methodName(), "");
    String uniqueId = String.valueOf(test.info().uniqueId());
    for (int dot = method.lastIndexOf('.'); dot > 0; dot = method.lastIndexOf('.', dot - 1)) {
      String outermost = method.substring(0, dot).replaceFirst("\\$.*", "");
      if (Pattern.compile("[:(]" + Pattern.quote(outermost) + "[])$]").matcher(uniqueId).find()) {
        return method.substring(0, dot);
      }
    }
    return null;
  }

  /** One of Gradle's result types. A factory that makes no test has none. */
  private static String verdict(Outcome outcome) {
    Status status = outcome.status();
    if (status == Status.SKIPPED || status == Status.NOT_RUN) {
      return outcome.empty() ? "EMPTY" : "SKIPPED";
    }
    return status.isFailure() ? "FAILURE" : "SUCCESS";
  }
}
