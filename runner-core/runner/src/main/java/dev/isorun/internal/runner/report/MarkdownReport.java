package dev.isorun.internal.runner.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.AtomicFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A summary for a pull request or a CI page. Text from tests stands only in code spans and fences,
 * where it cannot become markup, a link or a mention.
 */
public final class MarkdownReport {
  private static final int MOST_LISTED = 30;
  private static final int LONGEST_SPAN = 500;
  private static final int LONGEST_BLOCK = 3000;
  private static final int LONGEST_GRID = 40_000;
  private static final int GRID_WIDTH = 120;
  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private final StringBuilder out = new StringBuilder();
  private final Results results;

  private MarkdownReport(Results results) {
    this.results = results;
  }

  public static void write(Results results, List<Finding> findings, Path file) {
    AtomicFile.writeOrFail(file, out -> out.write(text(results, findings).getBytes(UTF_8)));
  }

  /** Of bounded size, whatever the run. */
  public static String text(Results results, List<Finding> findings) {
    MarkdownReport report = new MarkdownReport(results);
    report.heading();
    report.section("Failures", Status.FAILURES, report::failure);
    report.section("Flaky", Set.of(Status.FLAKY), report::item);
    report.section("Not run", Set.of(Status.NOT_RUN), report::item);
    report.matrix();
    report.findings(findings);
    return report.out.toString();
  }

  private void heading() {
    RunInfo run = results.run();
    out.append("## isorun: ").append(StatusText.verdict(results)).append("\n\n");
    out.append(StatusText.of(results.summary())).append(", in ");
    out.append(Durations.format(Duration.ofMillis(run.durationMs())));
    out.append(run.shard() == null ? "" : ", shard " + span(run.shard())).append(".\n");
    if (!run.complete()) {
      out.append("\n**The run did not finish, so these results are partial.**\n");
    }
  }

  private void section(String title, Set<Status> statuses, Consumer<TestResult> entry) {
    int count = statuses.stream().mapToInt(results.summary()::count).sum();
    if (count == 0) {
      return;
    }
    out.append("\n### ").append(title).append("\n\n");
    results.first(MOST_LISTED, statuses).forEach(entry);
    more(count);
  }

  private void more(int count) {
    if (count > MOST_LISTED) {
      out.append("\nAnd ").append(count - MOST_LISTED).append(" more.\n");
    }
  }

  private void failure(TestResult test) {
    out.append("#### ").append(span(test.id())).append(' ');
    out.append(StatusText.of(test.status())).append("\n\n");
    String message = requireNonNullElse(test.outcome().message(), "");
    fence("text", message, LONGEST_BLOCK);
    String trace = test.outcome().stackTrace();
    if (trace != null && !trace.isBlank()) {
      out.append(message.isBlank() ? "<details open>" : "<details>");
      out.append("<summary>Stack trace</summary>\n\n");
      fence("text", trace, LONGEST_BLOCK);
      out.append("</details>\n\n");
    }
    fence("sh", test.repro(), LONGEST_BLOCK);
  }

  private void item(TestResult test) {
    String why =
        test.attempts().isEmpty() ? test.outcome().message() : test.attempts().get(0).message();
    out.append("- ").append(span(test.id()));
    out.append(why == null || why.isBlank() ? "" : ": " + span(why)).append('\n');
  }

  private void matrix() {
    List<String> lines = MatrixReport.lines(results, GRID_WIDTH);
    if (!lines.isEmpty()) {
      out.append("\n### Matrix\n\n");
      fence("text", String.join("\n", lines), LONGEST_GRID);
    }
  }

  private void findings(List<Finding> findings) {
    if (findings.isEmpty()) {
      return;
    }
    out.append("\n### Order dependence\n\n");
    for (Finding finding : findings.subList(0, Math.min(findings.size(), MOST_LISTED))) {
      out.append("#### ").append(span(finding.test())).append(' ');
      out.append(finding.kind().meaning()).append("\n\n");
      List<String> facts = new ArrayList<>();
      finding.culprits().forEach(culprit -> facts.add("culprit: " + culprit));
      if (finding.failure() != null) {
        facts.add("failure: " + finding.failure().lines().findFirst().orElse(""));
      }
      for (Finding.State state : finding.state()) {
        facts.add(
            "state:   %s%s: %s -> %s%s (%s)"
                .formatted(
                    state.name(),
                    state.path() == null ? "" : " at " + state.path(),
                    requireNonNullElse(state.before(), "unknown"),
                    requireNonNullElse(state.after(), "unknown"),
                    state.detail() == null ? "" : ", " + state.detail(),
                    state.confirmation().key()));
        if (state.changedAt() != null) {
          facts.add("         changed at " + state.changedAt());
        }
      }
      finding.notes().forEach(note -> facts.add("note:    " + note));
      finding.cures().forEach(cure -> facts.add("cure:    " + cure));
      fence("text", String.join("\n", facts), LONGEST_BLOCK);
      fence("sh", finding.repro(), LONGEST_BLOCK);
    }
    more(findings.size());
  }

  private void fence(String language, String text, int limit) {
    if (!text.isBlank()) {
      String shown = ReportText.clip(ReportText.visible(text), limit).stripTrailing();
      String fence = backticks(shown, 3);
      out.append(fence).append(language).append('\n').append(shown).append('\n');
      out.append(fence).append("\n\n");
    }
  }

  private static String span(String text) {
    String shown = ReportText.shorten(ReportText.oneLine(text), LONGEST_SPAN);
    String quote = backticks(shown, 1);
    String space = quote.length() > 1 ? " " : "";
    return quote + space + shown + space + quote;
  }

  /** The fence must be longer than any run of backticks in the text. */
  private static String backticks(String text, int least) {
    int longest =
        BACKTICKS.matcher(text).results().mapToInt(run -> run.group().length()).max().orElse(0);
    return "`".repeat(Math.max(least, longest + 1));
  }
}
