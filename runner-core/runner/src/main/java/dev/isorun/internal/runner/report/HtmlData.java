package dev.isorun.internal.runner.report;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import dev.isorun.internal.runner.results.ConditionSearch;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.JsonOutput;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON inside the HTML report. It leaves out empty fields and what repeats, and cuts long text,
 * so that a browser can open it whatever the tests printed.
 */
final class HtmlData {
  private static final int MIB = 1 << 20;

  /** Room for the text of a group of tests. What one test leaves unused goes to those after it. */
  private static final class Allowance {
    private final int mostForOne;
    private long room;
    private int tests;

    Allowance(long room, int mostForOne, int tests) {
      this.room = room;
      this.mostForOne = mostForOne;
      this.tests = tests;
    }

    /** The longest that each text of this test may be. */
    int limit(TestResult test) {
      long share = Math.max(0, room) / Math.max(1, tests--);
      // Few tests print much, so one may take several shares.
      long allowed = Math.min(Math.max(0, room) / 2, Math.max(share * 4, room / 500));
      allowed = Math.max(allowed, share);
      int limit = mostForOne;
      while (limit > 0 && size(test, limit) > allowed) {
        limit /= 2;
      }
      room -= size(test, limit);
      return limit;
    }

    private static long size(TestResult test, int limit) {
      long size = size(test.outcome(), limit);
      for (List<Outcome> outcomes : List.of(test.attempts(), test.ranks())) {
        size += outcomes.stream().mapToLong(outcome -> size(outcome, limit)).sum();
      }
      return size;
    }

    private static long size(Outcome outcome, int limit) {
      return size(outcome.message(), limit)
          + size(outcome.stackTrace(), limit)
          + size(outcome.stdout(), limit)
          + size(outcome.stderr(), limit);
    }

    private static long size(@Nullable String text, int limit) {
      return text == null ? 0 : Math.min(text.length(), limit);
    }
  }

  /** Keeps {@code </script>} and {@code <!--} in a string from ending or bending the element. */
  private static final class NoMarkup extends CharacterEscapes {
    private static final long serialVersionUID = 1L;

    @Override
    public int[] getEscapeCodesForAscii() {
      int[] codes = standardAsciiEscapesForJSON();
      codes['<'] = ESCAPE_STANDARD;
      return codes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int character) {
      return null;
    }
  }

  private static final int SHORTEST_MESSAGE = 200;

  private final Allowance failing;
  private final Allowance others;
  private Map<String, @Nullable Object> previousCommand = Map.of();

  private HtmlData(Summary summary) {
    int failures = summary.failures() + summary.flaky();
    failing = new Allowance(16 * MIB, 256 * 1024, failures);
    others = new Allowance(4 * MIB, 4 * 1024, summary.total() - failures);
  }

  static void write(Results results, List<Finding> findings, OutputStream bytes)
      throws IOException {
    HtmlData data = new HtmlData(results.summary());
    Map<String, String> kinds = new LinkedHashMap<>();
    Arrays.stream(Finding.Kind.values()).forEach(kind -> kinds.put(kind.key(), kind.meaning()));
    Map<String, Object> page = new LinkedHashMap<>();
    page.put("run", results.run());
    page.put("tests", results.tests().map(data::test));
    page.put("forks", results.forks().stream().map(data::fork));
    page.put(
        "matrixFindings",
        ConditionSearch.explainAll(results).stream().map(one -> List.of(one.test(), one.text())));
    page.put("findings", findings);
    page.put("kinds", kinds);
    try (JsonGenerator out = JsonOutput.generator(bytes).setCharacterEscapes(new NoMarkup())) {
      JsonOutput.value(out, page);
    }
  }

  private Map<String, @Nullable Object> test(TestResult test) {
    boolean failed = test.status().isFailure() || test.status() == Status.FLAKY;
    int limit = (failed ? failing : others).limit(test);
    String owner = requireNonNullElse(test.className(), "programs");
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("id", test.id());
    fields.put("group", TestId.whole(test.module(), owner, null, Map.of()));
    if (!test.label().equals(test.id())) {
      fields.put("label", clip(test.label(), 1000));
    }
    if (!List.of(test.id(), test.methodName() + "()").contains(test.displayName())) {
      fields.put("displayName", clip(test.displayName(), 1000));
    }
    Map<String, @Nullable String> cell = test.cell();
    if (cell != null && !cell.isEmpty()) {
      fields.put("rowLength", TestId.parse(test.id()).withoutCell().toString().length());
      fields.put("cell", cell);
    }
    fields.put("env", test.env().equals(cell) ? null : test.env());
    fields.putAll(outcome(test.outcome(), limit));
    fields.put("attempts", test.attempts().stream().map(each -> outcome(each, limit)).toList());
    fields.put("ranks", test.ranks().stream().map(each -> outcome(each, limit)).toList());
    fields.put("reused", test.reused() ? true : null);
    fields.put("repro", test.repro());
    return withoutEmpty(fields);
  }

  private static Map<String, @Nullable Object> outcome(Outcome outcome, int limit) {
    int messageLimit = Math.max(limit, SHORTEST_MESSAGE);
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("status", outcome.status());
    fields.put("durationMs", outcome.durationMs());
    fields.put("message", clip(outcome.message(), messageLimit));
    fields.put("stackTrace", clip(outcome.stackTrace(), limit));
    fields.put("stdout", clip(outcome.stdout(), limit));
    fields.put("stderr", clip(outcome.stderr(), limit));
    fields.put("warnings", clip(String.join("\n", outcome.warnings()), messageLimit));
    fields.put("signal", clip(outcome.signal(), SHORTEST_MESSAGE));
    fields.put("exitCode", outcome.exitCode());
    fields.put("pid", outcome.pid());
    fields.put("fork", outcome.fork());
    return withoutEmpty(fields);
  }

  /** A fork without {@code command} has that of the one before. */
  private Map<String, @Nullable Object> fork(ForkRecord fork) {
    Map<String, @Nullable Object> command = new LinkedHashMap<>();
    command.put("java", fork.java());
    command.put("jvmArgs", clip(String.join("\n", fork.jvmArgs()), 4096));
    command.put("directory", fork.directory());
    command.put("inheritedOptions", fork.inheritedOptions());
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("command", command.equals(previousCommand) ? null : command);
    previousCommand = command;
    fields.put("slot", fork.slot());
    fields.put("startMs", fork.startMs());
    fields.put("setUpMs", fork.setUpMs());
    fields.put("durationMs", fork.durationMs());
    // The order of a single test is known from the test.
    fields.put("order", fork.order().size() > 1 ? fork.order() : null);
    fields.put("files", clip(String.join("\n", fork.files()), 4096));
    return withoutEmpty(fields);
  }

  private static Map<String, @Nullable Object> withoutEmpty(Map<String, @Nullable Object> fields) {
    fields.values().removeAll(Arrays.asList(null, "", List.of(), Map.of()));
    return fields;
  }

  private static String clip(@Nullable String text, int limit) {
    return ReportText.clip(requireNonNullElse(text, ""), limit);
  }
}
