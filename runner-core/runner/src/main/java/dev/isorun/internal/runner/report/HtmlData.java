package dev.isorun.internal.runner.report;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.JsonOutput;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.Summary;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.results.Visitor;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.IOException;
import java.io.OutputStream;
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

  private final JsonGenerator out;
  private final Allowance failing;
  private final Allowance others;

  private HtmlData(JsonGenerator out, Summary summary) {
    this.out = out;
    int failures = summary.failures() + summary.flaky();
    failing = new Allowance(16 * MIB, 256 * 1024, failures);
    others = new Allowance(4 * MIB, 4 * 1024, summary.total() - failures);
  }

  static void write(Results results, List<Finding> findings, OutputStream bytes)
      throws IOException {
    try (JsonGenerator out = JsonOutput.generator(bytes).setCharacterEscapes(new NoMarkup())) {
      new HtmlData(out, results.summary()).write(results, findings);
    }
  }

  private void write(Results results, List<Finding> findings) throws IOException {
    out.writeStartObject();
    JsonOutput.field(out, "run", results.run());
    out.writeArrayFieldStart("tests");
    Visitor.tests(results, this::test);
    out.writeEndArray();
    out.writeArrayFieldStart("forks");
    ForkRecord previous = null;
    for (ForkRecord fork : results.forks()) {
      fork(fork, previous);
      previous = fork;
    }
    out.writeEndArray();
    out.writeArrayFieldStart("matrixFindings");
    Visitor.matrixFindings(
        results, found -> out.writeArray(new String[] {found.test(), found.text()}, 0, 2));
    out.writeEndArray();
    JsonOutput.field(out, "findings", findings);
    out.writeObjectFieldStart("kinds");
    for (Finding.Kind kind : Finding.Kind.values()) {
      out.writeStringField(kind.key(), kind.meaning());
    }
    out.writeEndObject();
    out.writeEndObject();
  }

  private void test(TestResult test) throws IOException {
    boolean failed = test.status().isFailure() || test.status() == Status.FLAKY;
    int limit = (failed ? failing : others).limit(test);
    out.writeStartObject();
    out.writeStringField("id", test.id());
    out.writeStringField(
        "group",
        TestId.whole(
            test.module(), requireNonNullElse(test.className(), "programs"), null, Map.of()));
    if (!test.label().equals(test.id())) {
      text("label", test.label(), 1000);
    }
    if (!List.of(test.id(), test.methodName() + "()").contains(test.displayName())) {
      text("displayName", test.displayName(), 1000);
    }
    Map<String, @Nullable String> cell = test.cell();
    if (cell != null && !cell.isEmpty()) {
      out.writeNumberField("rowLength", TestId.parse(test.id()).withoutCell().toString().length());
      variables("cell", cell);
    }
    if (!test.env().equals(cell)) {
      variables("env", test.env());
    }
    outcomeFields(test.outcome(), limit);
    outcomes("attempts", test.attempts(), limit);
    outcomes("ranks", test.ranks(), limit);
    text("repro", test.repro(), Integer.MAX_VALUE);
    out.writeEndObject();
  }

  private void outcomes(String name, List<Outcome> outcomes, int limit) throws IOException {
    if (!outcomes.isEmpty()) {
      out.writeArrayFieldStart(name);
      for (Outcome outcome : outcomes) {
        out.writeStartObject();
        outcomeFields(outcome, limit);
        out.writeEndObject();
      }
      out.writeEndArray();
    }
  }

  private void outcomeFields(Outcome outcome, int limit) throws IOException {
    out.writeStringField("status", outcome.status().key());
    out.writeNumberField("durationMs", outcome.durationMs());
    text("message", outcome.message(), Math.max(limit, SHORTEST_MESSAGE));
    text("stackTrace", outcome.stackTrace(), limit);
    text("stdout", outcome.stdout(), limit);
    text("stderr", outcome.stderr(), limit);
    text("warnings", String.join("\n", outcome.warnings()), Math.max(limit, SHORTEST_MESSAGE));
    text("signal", outcome.signal(), SHORTEST_MESSAGE);
    number("exitCode", outcome.exitCode());
    number("pid", outcome.pid());
    number("fork", outcome.fork());
  }

  /** A fork without {@code command} has that of the one before. */
  private void fork(ForkRecord fork, @Nullable ForkRecord previous) throws IOException {
    out.writeStartObject();
    if (previous == null
        || !previous.java().equals(fork.java())
        || !previous.jvmArgs().equals(fork.jvmArgs())
        || !previous.directory().equals(fork.directory())
        || !previous.inheritedOptions().equals(fork.inheritedOptions())) {
      out.writeObjectFieldStart("command");
      out.writeStringField("java", fork.java());
      text("jvmArgs", String.join("\n", fork.jvmArgs()), 4096);
      out.writeStringField("directory", fork.directory());
      variables("inheritedOptions", fork.inheritedOptions());
      out.writeEndObject();
    }
    out.writeNumberField("slot", fork.slot());
    out.writeNumberField("startMs", fork.startMs());
    out.writeNumberField("setUpMs", fork.setUpMs());
    out.writeNumberField("durationMs", fork.durationMs());
    // The order of a single test is known from the test.
    if (fork.order().size() > 1) {
      JsonOutput.field(out, "order", fork.order());
    }
    text("files", String.join("\n", fork.files()), 4096);
    out.writeEndObject();
  }

  private void variables(String name, Map<String, ? extends @Nullable String> variables)
      throws IOException {
    if (!variables.isEmpty()) {
      JsonOutput.field(out, name, variables);
    }
  }

  private void text(String name, @Nullable String text, int limit) throws IOException {
    if (text != null && !text.isEmpty()) {
      out.writeStringField(name, ReportText.clip(text, limit));
    }
  }

  private void number(String name, @Nullable Number number) throws IOException {
    if (number != null) {
      out.writeNumberField(name, number.longValue());
    }
  }
}
