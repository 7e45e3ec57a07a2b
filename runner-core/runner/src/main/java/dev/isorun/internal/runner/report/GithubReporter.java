package dev.isorun.internal.runner.report;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Annotations and a step summary on GitHub Actions. Both come at the end of the run, because a
 * retry can still change a verdict and an annotation cannot be taken back.
 */
public final class GithubReporter implements Reporter {
  /** GitHub shows this many of each level for a step. */
  private static final int MOST_ANNOTATIONS = 10;

  private static final int LONGEST_MESSAGE = 2000;
  private static final int LONGEST_TITLE = 250;

  private final PrintStream out;
  private final SourceLocator sources;
  private final Path workspace;
  private final String summaryFile;

  private GithubReporter(Path projectRoot, PrintStream out, Map<String, String> env) {
    this.out = out;
    Path root = FileTrees.real(projectRoot);
    sources = new SourceLocator(root);
    Path checkout = FileTrees.real(Path.of(env.getOrDefault("GITHUB_WORKSPACE", root.toString())));
    workspace = root.startsWith(checkout) ? checkout : root;
    summaryFile = env.getOrDefault("GITHUB_STEP_SUMMARY", "");
  }

  /** Empty elsewhere than on GitHub Actions, which reads both standard output and error. */
  public static Optional<Reporter> detect(
      Path projectRoot, PrintStream out, Map<String, String> env) {
    return "true".equals(env.get("GITHUB_ACTIONS"))
        ? Optional.of(new GithubReporter(projectRoot, out, env))
        : Optional.empty();
  }

  @Override
  public void on(RunEvent event) {
    if (event instanceof RunEvent.RunFinished finished) {
      annotate(finished.results(), Status.FAILURES, "error");
      annotate(finished.results(), Set.of(Status.FLAKY), "warning");
      summarize(finished.results());
      out.flush();
    }
  }

  private void annotate(Results results, Set<Status> statuses, String level) {
    results.first(MOST_ANNOTATIONS, statuses).forEach(test -> annotate(test, level));
  }

  private void annotate(TestResult test, String level) {
    Outcome failure =
        test.status() == Status.FLAKY && !test.attempts().isEmpty()
            ? test.attempts().get(0)
            : test.outcome();
    StringBuilder command = new StringBuilder("::" + level + " ");
    sources
        .locate(test.module(), test.className(), failure.stackTrace())
        .or(() -> sources.locateAssertion(failure.message()))
        .ifPresent(
            at -> {
              String file = workspace.relativize(at.file()).toString().replace('\\', '/');
              command.append("file=").append(property(file)).append(',');
              command.append(at.line() > 0 ? "line=" + at.line() + "," : "");
            });
    String title = ReportText.oneLine(test.id()) + " " + StatusText.of(test.status());
    command.append("title=").append(property(ReportText.tail(title, LONGEST_TITLE)));
    String thrown = requireNonNullElse(failure.stackTrace(), "").lines().findFirst().orElse(title);
    String message =
        ReportText.clip(requireNonNullElse(failure.message(), thrown), LONGEST_MESSAGE);
    out.println(command + "::" + data((message + "\n\n" + test.repro()).strip()));
  }

  /** A summary that cannot be written is no reason to fail the run. */
  private void summarize(Results results) {
    if (summaryFile.isEmpty()) {
      return;
    }
    try {
      String text = "\n" + MarkdownReport.text(results, List.of());
      Files.writeString(Path.of(summaryFile), text, CREATE, APPEND);
    } catch (IOException e) {
      out.println("::warning::" + data("isorun cannot write the summary: " + IoErrors.reason(e)));
    }
  }

  private static String data(String text) {
    return ReportText.visible(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A");
  }

  private static String property(String text) {
    return data(text).replace(":", "%3A").replace(",", "%2C");
  }
}
