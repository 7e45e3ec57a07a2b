package dev.isorun.internal.fork.gtest;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges the cases of one process that has ended. A pass needs exit code 0, a run that reached its
 * end, and a report in which that very case ran: GoogleTest gives each of them alone for a case
 * that did not pass.
 *
 * @param exitCode null if the process was ended from outside
 * @param death the verdict for a signal, a timeout, or an exit in the middle of the run
 * @param report null if there is none
 * @param stream null unless the process is a rank
 * @param mustReport false for a rank above 0, whose {@code main} may have turned the report off
 */
record CaseVerdicts(
    @Nullable Integer exitCode,
    @Nullable Verdict death,
    @Nullable XmlReport report,
    ConsoleLog console,
    @Nullable ResultStream stream,
    boolean mustReport) {
  private static final int SKIP_CODE = 77;

  /**
   * For a process whose run was cut short: the running case; else the next case of the suite that
   * was being set up, or the last of the one being torn down; else the next or last of all.
   */
  Target blamed(List<Target> targets) {
    List<Target> enabled =
        targets.stream()
            .filter(
                target ->
                    !GoogleTestBinary.nameOf(target).matches("(.*[./])?DISABLED_.*")
                        || printed(target).end > 0)
            .toList();
    List<Target> inSuite =
        enabled.stream().filter(target -> target.scanClass().equals(console.suite())).toList();
    List<Target> among = !inSuite.isEmpty() ? inSuite : enabled.isEmpty() ? targets : enabled;
    return targets.stream()
        .filter(target -> GoogleTestBinary.nameOf(target).equals(console.running()))
        .findFirst()
        .or(() -> among.stream().filter(target -> printedEnd(target) == null).findFirst())
        .orElse(among.get(among.size() - 1));
  }

  /** Whether the process died before it could write its report. */
  boolean wasCutShort() {
    return death != null && report == null;
  }

  /** The verdict for the {@link #blamed} case, with any failure that came before the end. */
  Verdict ofBlamed(Target target) {
    Verdict cause = requireNonNullElse(death, failed("the process ended early"));
    List<String> failures = printedFailures(target);
    return failures.isEmpty() || cause.kind() == Verdict.Kind.NOT_RUN
        ? cause
        : cause.withMessage(
            cause.message() + ", after a failure at " + String.join("\n", failures));
  }

  /** In a process that was cut short: how an earlier case ended, or null if it did not. */
  @Nullable Verdict ofEarlier(Target target) {
    Verdict.Kind kind = printedEnd(target);
    if (kind == null) {
      return null;
    }
    List<String> failures =
        kind == Verdict.Kind.FAILED ? printedFailures(target) : aroundFailures(target);
    if (kind == Verdict.Kind.FAILED || !failures.isEmpty()) {
      return Verdict.of(Verdict.Kind.FAILED, String.join("\n", failures));
    }
    return kind == Verdict.Kind.SKIPPED ? skipped(printed(target).skips()) : Verdict.of(kind, null);
  }

  /** In a process that was not cut short. */
  Verdict of(Target target) {
    XmlReport.Case reported =
        report == null ? null : report.cases().get(GoogleTestBinary.nameOf(target));
    List<String> failures = new ArrayList<>(reported == null ? List.of() : reported.failures());
    if (failures.isEmpty() && printedEnd(target) == Verdict.Kind.FAILED) {
      // The report has only the last run of a name that is repeated, or that two cases have.
      failures.addAll(printed(target).failures());
    }
    failures.addAll(aroundFailures(target));
    if (!failures.isEmpty()) {
      return failed(String.join("\n", failures));
    }
    if (death != null) {
      return death.prefixed("after its cases had ended: ");
    }
    if (reported == null) {
      return unreported(target);
    }
    if (!exitedWith(0) && !isExitCodeExplained()) {
      List<String> printed = printedFailures(target);
      return failed(
          printed.isEmpty()
              ? "exit code " + exitCode + ", although the report shows no failure: see the output"
              : String.join("\n", printed));
    }
    return switch (reported.state()) {
      case RAN -> new Verdict(Verdict.Kind.PASSED, null, null, exitCode, null);
      case SKIPPED -> skipped(reported.skips(), console.global.skips());
      case DISABLED -> skipped(List.of("disabled"));
      case NEVER_STARTED -> skipped(console.global.skips(), List.of("the global set-up skipped"));
    };
  }

  private Verdict unreported(Target target) {
    if (report == null && exitedWith(SKIP_CODE)) {
      return new Verdict(Verdict.Kind.SKIPPED, "exit code 77", null, exitCode, null);
    }
    List<String> failures = printedFailures(target);
    if (report == null && !exitedWith(0)) {
      return failed(failures.isEmpty() ? "exit code " + exitCode : String.join("\n", failures));
    }
    if (report != null || mustReport) {
      return failed(
          "GoogleTest %s: check the binary's arguments, its main and any GTEST_ variables"
              .formatted(report == null ? "wrote no report" : "did not run this case"));
    }
    if (printedEnd(target) == Verdict.Kind.FAILED || (stream != null && stream.hasFailed())) {
      return failed(String.join("\n", failures));
    }
    if (printedEnd(target) == Verdict.Kind.SKIPPED) {
      return skipped(printed(target).skips());
    }
    if (stream != null && stream.ranNoCase()) {
      return skipped(stream.messages(), List.of("this rank did not run the case"));
    }
    return stream != null && stream.hasNotPassed()
        ? skipped(stream.messages())
        : new Verdict(Verdict.Kind.PASSED, null, null, exitCode, null);
  }

  /** Why the only case of a process that still runs has skipped; null unless it has. */
  static @Nullable String skipSoFar(ConsoleLog console, @Nullable ResultStream stream) {
    for (ConsoleLog.Case printed : console.cases.values()) {
      if (printed.kind == Verdict.Kind.SKIPPED || !printed.skips.isEmpty()) {
        return skipped(printed.skips()).message();
      }
    }
    return stream != null && stream.hasSkipped() ? skipped(stream.messages()).message() : null;
  }

  /** Whether exit code 1 is accounted for by another case or suite of the process. */
  private boolean isExitCodeExplained() {
    return exitedWith(1)
        && report != null
        && (report.cases().values().stream().anyMatch(each -> !each.failures().isEmpty())
            || !report.suiteFailures().isEmpty()
            || console.suites.values().stream().anyMatch(suite -> !suite.failures.isEmpty()));
  }

  /** Those of the global and the suite's set-up and tear-down, which fail every case within. */
  private List<String> aroundFailures(Target target) {
    List<String> failures = new ArrayList<>();
    List<String> global = console.global.failures();
    List<String> ofSuite =
        console.suites.getOrDefault(target.scanClass(), new ConsoleLog.Part()).failures();
    if (report != null) {
      // Brief output announces no case, so there a case's failure looks like a global one.
      boolean brief =
          console.cases.isEmpty()
              && report.cases().values().stream().anyMatch(each -> !each.failures().isEmpty());
      global = brief || !report.globalFailures().isEmpty() ? report.globalFailures() : global;
      ofSuite = report.suiteFailures().getOrDefault(target.scanClass(), ofSuite);
    }
    global.forEach(failure -> failures.add(failure + "\n(in the global set-up or tear-down)"));
    ofSuite.forEach(
        failure -> failures.add(failure + "\n(in SetUpTestSuite or TearDownTestSuite)"));
    return failures;
  }

  private List<String> printedFailures(Target target) {
    List<String> failures = new ArrayList<>(printed(target).failures());
    failures.addAll(aroundFailures(target));
    return failures.isEmpty() && stream != null && stream.hasFailed()
        ? stream.messages()
        : failures;
  }

  private ConsoleLog.Case printed(Target target) {
    return console.cases.getOrDefault(GoogleTestBinary.nameOf(target), new ConsoleLog.Case());
  }

  private Verdict.@Nullable Kind printedEnd(Target target) {
    return printed(target).kind;
  }

  private boolean exitedWith(int code) {
    return exitCode != null && exitCode == code;
  }

  private Verdict failed(String message) {
    return new Verdict(Verdict.Kind.FAILED, message, null, exitCode, null);
  }

  private static Verdict skipped(List<String> reasons) {
    return skipped(reasons, List.of());
  }

  /** A skip with no text of its own is only a file, a line and a colon. */
  private static Verdict skipped(List<String> reasons, List<String> otherwise) {
    boolean says = reasons.stream().anyMatch(reason -> !reason.endsWith(":"));
    String text = String.join("\n", says || otherwise.isEmpty() ? reasons : otherwise);
    return Verdict.of(Verdict.Kind.SKIPPED, text.endsWith(":") ? text + " GTEST_SKIP()" : text);
  }
}
