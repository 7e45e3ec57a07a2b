package dev.isorun.internal.runner.console;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints a finding.
 *
 * @param failsAlone whether the test failed in a JVM of its own when the search began
 */
record FindingText(Finding finding, boolean failsAlone) {
  private static final int MOST_NAMED = 4;
  private static final int LONGEST_VALUE = 60;
  private static final int LONGEST_LINE = 200;

  private static String shortId(String id) {
    return TestId.parse(id).shortened();
  }

  void print(Terminal terminal) {
    terminal.println(terminal.paint(Terminal.Style.BOLD, Terminal.printable(headline())));
    List<String> lines = new ArrayList<>();
    if (finding.failure() != null) {
      String oneLine = finding.failure().strip().replaceAll("\\s*\\R\\s*", " ");
      lines.add("failure: " + cut(oneLine, LONGEST_LINE));
    }
    for (Finding.State state : finding.state()) {
      lines.add(line(state));
      if (state.changedAt() != null) {
        lines.add("  changed at " + state.changedAt());
      }
    }
    lines.addAll(finding.notes());
    finding
        .cures()
        .forEach(cure -> lines.addAll(("cure: " + cure.replace("\n", "\n  ")).lines().toList()));
    lines.add(finding.repro());
    lines.forEach(line -> terminal.println("  " + Terminal.printable(line)));
  }

  private String headline() {
    String test = shortId(finding.test());
    String flip = failsAlone ? " fails alone and passes after " : " passes alone and fails after ";
    return switch (finding.kind()) {
      case VICTIM, BRITTLE -> test + flip + culprits();
      case EXTERNAL -> test + flip + culprits() + ", even from another JVM";
      case CONCURRENT -> test + " passes alone and fails beside " + culprits() + ", in another JVM";
      case INCIDENTAL -> test + flip + "unrelated tests: no particular test is at fault";
      case FLAKY -> test + " is flaky: it " + finding.kind().meaning();
      case ALWAYS_FAILS -> test + " always fails: alone, and in every order that was tried";
    };
  }

  private String culprits() {
    if (finding.culprits().equals(List.of(finding.test()))) {
      return "itself";
    }
    List<String> names = finding.culprits().stream().map(FindingText::shortId).toList();
    if (names.size() <= 1) {
      return names.isEmpty() ? "the suite has run" : names.get(0);
    }
    int named = names.size() <= MOST_NAMED ? names.size() - 1 : MOST_NAMED - 1;
    String last = names.size() <= MOST_NAMED ? names.get(named) : names.size() - named + " more";
    return String.join(", ", names.subList(0, named)) + " and " + last;
  }

  private String line(Finding.State state) {
    if (finding.kind() == Finding.Kind.CONCURRENT) {
      return state.name() + "   both tests use it";
    }
    String path = requireNonNullElse(state.path(), "");
    // The path of a static field begins with that field, which its name has already given.
    String inside = state.name().contains(":") ? path : path.replaceFirst("^[^.\\[]*\\.?", "");
    String verdict =
        switch (state.confirmation()) {
          case CONFIRMED -> "restoring it makes the test " + (failsAlone ? "fail" : "pass");
          case NO_EFFECT -> "restoring it alone has no effect";
          case NOT_RESTORABLE -> "it could not be restored";
        };
    return "%s   %s%s -> %s%s   (%s)"
        .formatted(
            state.name(),
            inside.isEmpty() ? "" : inside + " ",
            cut(state.before(), LONGEST_VALUE),
            cut(state.after(), LONGEST_VALUE),
            state.detail() == null ? "" : ", " + cut(state.detail(), LONGEST_LINE),
            verdict);
  }

  private static String cut(@Nullable String value, int longest) {
    String text = requireNonNullElse(value, "?");
    return text.length() <= longest ? text : text.substring(0, longest) + "...";
  }
}
