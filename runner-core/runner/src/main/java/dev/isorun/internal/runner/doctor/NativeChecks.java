package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The libraries, providers and GPUs that the native bindings find. */
final class NativeChecks {
  private NativeChecks() {}

  static List<Check> all() {
    NativeProbe.Answer answer;
    try {
      answer = NativeProbe.ask(List.of("inventory"), Map.of());
    } catch (SetupException e) {
      answer = new NativeProbe.Answer(List.of(), e.getMessage());
    }
    List<Check> checks = new ArrayList<>();
    answer.rows().forEach(row -> checks.add(check(row)));
    if (answer.failure() != null) {
      String text = "the search stopped at the next library\n" + answer.failure();
      checks.add(Check.of(Check.State.PROBLEM, "the rest", text));
    }
    return checks;
  }

  private static Check check(List<String> row) {
    if (row.get(0).equals("missing")) {
      return Check.of(Check.State.MISSING, row.get(1), row.get(2));
    }
    String versionAndFile =
        row.subList(2, 4).stream()
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", "));
    return new Check(Check.State.FOUND, row.get(1), versionAndFile, row.subList(4, row.size()));
  }
}
