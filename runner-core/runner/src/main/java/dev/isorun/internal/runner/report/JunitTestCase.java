package dev.isorun.internal.runner.report;

import static dev.isorun.internal.runner.report.ReportText.attribute;
import static dev.isorun.internal.runner.report.ReportText.markup;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.worker.protocol.TestId;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One result as Surefire's {@code testcase} element. */
public final class JunitTestCase {
  /** What a test counts as in its suite. */
  enum Verdict {
    PASSED,
    FLAKE,
    SKIPPED,
    FAILURE,
    ERROR
  }

  private static final Pattern THROWN = Pattern.compile("([\\p{L}\\p{N}_$.]+)(?::|\\R|$)");

  // Surefire asks whether the throwable is an AssertionError; only its name is known here.
  private static final Pattern ASSERTION =
      Pattern.compile(
          "Assert\\w*Error|Comparison\\w*(Failure|Error)|MultipleFailuresError"
              + "|ConditionNotSatisfiedError|^org\\.mockito\\.exceptions\\.verification\\.");

  private final TestResult test;
  private final List<Outcome> failures = new ArrayList<>();

  JunitTestCase(TestResult test) {
    this.test = test;
    test.attempts().stream().filter(attempt -> attempt.status().isFailure()).forEach(failures::add);
    if (test.status().isFailure()) {
      failures.add(test.outcome());
    }
  }

  /** A test that failed every attempt is judged by the first, as in Surefire. */
  Verdict verdict() {
    return switch (test.status()) {
      case PASSED -> Verdict.PASSED;
      case FLAKY -> Verdict.FLAKE;
      case SKIPPED, NOT_RUN -> Verdict.SKIPPED;
      case FAILED, CRASHED, TIMED_OUT -> isError(failures.get(0)) ? Verdict.ERROR : Verdict.FAILURE;
    };
  }

  static String seconds(long millis) {
    return BigDecimal.valueOf(Math.max(0, millis), 3).toPlainString();
  }

  String xml(String className) {
    StringBuilder out = new StringBuilder();
    out.append(
        "  <testcase name=\"" + attribute(name()) + "\" classname=\"" + attribute(className));
    out.append("\" time=\"" + seconds(test.outcome().durationMs()) + "\">\n");
    Outcome shown = test.status().isFailure() ? failures.get(0) : test.outcome();
    switch (verdict()) {
      case PASSED -> {}
      case SKIPPED -> out.append("    <skipped" + optional("message", skipReason()) + "/>\n");
      case FLAKE -> {
        writeAttempts(out, "flakyFailure", failures, false);
        writeAttempts(out, "flakyError", failures, true);
      }
      case FAILURE, ERROR -> {
        // The schema fixes this order, whichever attempt came first.
        List<Outcome> reruns = failures.subList(1, failures.size());
        if (!isError(shown)) {
          writeFailure(out, "failure", shown);
        }
        writeAttempts(out, "rerunFailure", reruns, false);
        if (isError(shown)) {
          writeFailure(out, "error", shown);
        }
        writeAttempts(out, "rerunError", reruns, true);
      }
    }
    writeText(out, "    ", "system-out", output(test, shown, Outcome::stdout));
    writeText(out, "    ", "system-err", output(test, shown, Outcome::stderr));
    return out.append("  </testcase>\n").toString();
  }

  /** The id without module and class, so that each invocation, config and cell has its own name. */
  private String name() {
    if (test.info().goesByDisplayName()) {
      return TestId.whole(
          null, test.displayName(), test.config(), requireNonNullElse(test.cell(), Map.of()));
    }
    return test.methodName() == null ? test.id() : TestId.parse(test.id()).withinClass();
  }

  private @Nullable String skipReason() {
    if (test.status() == Status.NOT_RUN) {
      return test.outcome().message() == null ? "not run" : "not run: " + test.outcome().message();
    }
    return test.outcome().message();
  }

  /** An attempt's output, or else that of each rank. */
  public static String output(TestResult test, Outcome shown, Function<Outcome, String> stream) {
    StringBuilder text = new StringBuilder(stream.apply(shown));
    if (text.isEmpty()) {
      for (int rank = 0; rank < test.ranks().size(); rank++) {
        String own = stream.apply(test.ranks().get(rank));
        if (!own.isEmpty()) {
          text.append("--- rank ").append(rank).append(" ---\n").append(own);
          text.append(own.endsWith("\n") ? "" : "\n");
        }
      }
    }
    return text.toString();
  }

  private static void writeFailure(StringBuilder out, String element, Outcome failure) {
    out.append("    <" + element + attributes(failure) + ">");
    out.append(markup(trace(failure)) + "</" + element + ">\n");
  }

  private static void writeAttempts(
      StringBuilder out, String element, List<Outcome> attempts, boolean errors) {
    for (Outcome attempt : attempts) {
      if (isError(attempt) == errors) {
        out.append("    <" + element + attributes(attempt) + ">\n");
        out.append("      <stackTrace>" + markup(trace(attempt)) + "</stackTrace>\n");
        writeText(out, "      ", "system-out", attempt.stdout());
        writeText(out, "      ", "system-err", attempt.stderr());
        out.append("    </" + element + ">\n");
      }
    }
  }

  private static void writeText(StringBuilder out, String indent, String element, String text) {
    if (!text.isEmpty()) {
      out.append(indent + "<" + element + ">" + markup(text) + "</" + element + ">\n");
    }
  }

  private static String trace(Outcome failure) {
    return requireNonNullElse(failure.stackTrace(), requireNonNullElse(failure.message(), ""));
  }

  private static String attributes(Outcome failure) {
    return optional("message", failure.message())
        + optional("type", requireNonNullElse(thrown(failure), failure.status().key()));
  }

  private static String optional(String name, @Nullable String value) {
    return value == null ? "" : " " + name + "=\"" + attribute(value) + "\"";
  }

  private static @Nullable String thrown(Outcome failure) {
    Matcher type = THROWN.matcher(requireNonNullElse(failure.stackTrace(), ""));
    return failure.status() == Status.FAILED && type.lookingAt() ? type.group(1) : null;
  }

  /** Whether Surefire would count this failure as an error rather than a failed assertion. */
  public static boolean isError(Outcome failure) {
    String type = thrown(failure);
    return type == null ? failure.status() != Status.FAILED : !ASSERTION.matcher(type).find();
  }
}
