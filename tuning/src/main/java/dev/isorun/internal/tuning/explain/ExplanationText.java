package dev.isorun.internal.tuning.explain;

import dev.isorun.tuning.Communicator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An explanation for people. */
public final class ExplanationText {
  private static final List<String> SWEPT =
      List.of(
          Decisions.ALGORITHM,
          Decisions.PROTOCOL,
          Decisions.PIPELINING,
          Decisions.THREAD_THRESHOLD);
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private ExplanationText() {}

  public static List<String> lines(Explanation explanation) {
    Question question = explanation.question();
    Communicator comm = question.comm();
    String size = Sizes.format(explanation.bytes());
    List<String> lines = new ArrayList<>();
    lines.add(
        visible(
            "%s of %s%s %s on %s, %s, %s"
                .formatted(
                    question.collective(),
                    explanation.sweep() ? "up to " : "",
                    size,
                    question.type(),
                    comm.arch(),
                    count(comm.ranks(), "rank"),
                    count(comm.nodes(), "node"))));
    if (explanation.sweep()) {
      Decision ll128 = Objects.requireNonNull(explanation.atFullSize().get(Decisions.LL128));
      if (ll128.value() instanceof Boolean enabled && !enabled) {
        lines.add("LL128 is taken to be off. " + Decisions.LL128_HINT);
      }
      addTable(lines, sweep(explanation));
      lines.addAll(List.of("", "At " + size + ":"));
    }
    addTable(
        lines,
        explanation.atFullSize().entrySet().stream()
            .map(
                entry ->
                    List.of(entry.getKey(), value(entry.getValue()), entry.getValue().reason()))
            .toList());
    addTable(lines, explanation.variables().stream().map(ExplanationText::variable).toList());
    return lines;
  }

  private static List<List<String>> sweep(Explanation explanation) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(Stream.concat(Stream.of("bytes"), SWEPT.stream()).toList());
    explanation
        .decisions()
        .forEach(
            (bytes, decisions) ->
                rows.add(
                    Stream.concat(
                            Stream.of(Sizes.format(bytes)),
                            SWEPT.stream()
                                .map(name -> value(Objects.requireNonNull(decisions.get(name)))))
                        .toList()));
    return rows;
  }

  private static String value(Decision decision) {
    Object value = decision.value();
    if (value instanceof Boolean yes) {
      return yes ? "yes" : "no";
    }
    return value != null ? value.toString() : "(" + words(decision.source()) + ")";
  }

  private static List<String> variable(VariableNote note) {
    return List.of(
        note.name() + "=" + note.value(),
        words(note.status()),
        note.note() + (note.file() == null ? "" : " (set in " + note.file() + ")"));
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  static void addTable(List<String> lines, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return;
    }
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column ->
                    rows.stream()
                        .mapToInt(row -> visible(row.get(column)).length())
                        .max()
                        .orElse(0))
            .toArray();
    lines.add("");
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = visible(row.get(column));
        line.append("  ").append(cell).append(" ".repeat(widths[column] - cell.length()));
      }
      lines.add(line.toString().stripTrailing());
    }
  }

  // A carriage return from a config file is a likely reason for a value to be invalid.
  static String visible(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control -> "\\\\x%02x".formatted((int) control.group().charAt(0)));
  }
}
