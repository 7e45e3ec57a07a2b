package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.worker.TestId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A finding, with what only its text says.
 *
 * @param failsAlone whether the test failed in a JVM of its own when the search began
 */
public record Explanation(Finding finding, boolean failsAlone, List<String> notes) {
  private static final int MOST_NAMED = 4;
  private static final int LONGEST_VALUE = 60;

  /** An id without its class's package. */
  public static String shortId(String id) {
    return TestId.parse(id).shortened();
  }

  public void print(Terminal terminal) {
    terminal.println(terminal.paint(Terminal.Style.BOLD, Terminal.printable(headline())));
    for (Finding.State state : finding.state()) {
      terminal.println("  " + Terminal.printable(line(state)));
    }
    notes.forEach(note -> terminal.println("  " + Terminal.printable(note)));
    terminal.println("  " + Terminal.printable(finding.repro()));
  }

  private String headline() {
    String test = shortId(finding.test());
    String flip = failsAlone ? " fails alone and passes after " : " passes alone and fails after ";
    return switch (finding.kind()) {
      case VICTIM, BRITTLE -> test + flip + culprits();
      case EXTERNAL -> test + flip + culprits() + ", even from another JVM";
      case FLAKY -> test + " is flaky: it " + finding.kind().meaning();
      case ALWAYS_FAILS -> test + " always fails: alone, and in every order that was tried";
    };
  }

  private String culprits() {
    List<String> names = finding.culprits().stream().map(Explanation::shortId).toList();
    if (names.size() <= 1) {
      return names.isEmpty() ? "the suite has run" : names.get(0);
    }
    int named = names.size() <= MOST_NAMED ? names.size() - 1 : MOST_NAMED - 1;
    String last = names.size() <= MOST_NAMED ? names.get(named) : names.size() - named + " more";
    return String.join(", ", names.subList(0, named)) + " and " + last;
  }

  private String line(Finding.State state) {
    String inside = requireNonNullElse(state.path(), "").replaceFirst("^[^.\\[]*\\.?", "");
    String verdict =
        switch (state.confirmation()) {
          case CONFIRMED -> "restoring it makes the test " + (failsAlone ? "fail" : "pass");
          case NO_EFFECT -> "restoring it alone has no effect";
          case NOT_RESTORABLE -> "it could not be restored by itself";
        };
    return "%s   %s%s -> %s   (%s)"
        .formatted(
            state.name(),
            inside.isEmpty() ? "" : inside + " ",
            cut(state.before()),
            cut(state.after()),
            verdict);
  }

  private static String cut(@Nullable String value) {
    String text = requireNonNullElse(value, "?");
    return text.length() <= LONGEST_VALUE ? text : text.substring(0, LONGEST_VALUE) + "...";
  }
}
