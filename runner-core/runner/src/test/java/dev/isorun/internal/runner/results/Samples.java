package dev.isorun.internal.runner.results;

import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.model.ReportNames;
import dev.isorun.internal.runner.config.Matrix;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Results for tests to write and read. */
public final class Samples {
  public static final RunInfo RUN = run("plan", null);

  /** What has broken the reports of other runners. */
  public static final String NASTY = "a\0b\u001b[31m\uFFFE ]]> <b>&\"' \r\n\té😀";

  public static final Finding VICTIM =
      new Finding(
          Finding.Kind.VICTIM,
          "com.example.CacheTest#startsEmpty",
          List.of("com.example.LoadTest#fills"),
          "isorun repro 'CacheTest#startsEmpty' --after 'LoadTest#fills'",
          List.of(
              new Finding.State(
                  "com.example.Cache.INSTANCE",
                  "INSTANCE.size",
                  "0",
                  "3",
                  Finding.Confirmation.CONFIRMED,
                  null,
                  "com.example.LoadTest.fills(LoadTest.java:9)"),
              new Finding.State(
                  "property:user.timezone",
                  null,
                  null,
                  "<b>UTC</b>",
                  Finding.Confirmation.NO_EFFECT,
                  null,
                  null)),
          "expected: <0> but was: <3>",
          List.of("calling com.example.Cache.reset() makes the test pass"),
          List.of());

  private Samples() {}

  public static RunInfo run(String planHash, String shard) {
    return new RunInfo(
        "2026-01-02T03:04:05Z",
        1500,
        true,
        "method",
        2,
        planHash,
        shard,
        List.of("project"),
        List.of(),
        List.of());
  }

  public static TestResult test(String id, Status status) {
    return test(id, null, outcome(status, null, null, ""));
  }

  /** Takes the module, class and method from the id. */
  public static TestResult test(String id, Map<String, String> cell, Outcome outcome) {
    int colons = id.indexOf("::");
    String[] name = id.substring(colons < 0 ? 0 : colons + 2).split("[#\\[(@{]");
    return new TestResult(
        id,
        "[engine:junit-jupiter]",
        colons < 0 ? null : id.substring(0, colons),
        name[0],
        name.length > 1 ? name[1] : null,
        name[name.length > 1 ? 1 : 0] + "()",
        ReportNames.NONE,
        null,
        null,
        cell,
        cell == null ? Map.of() : cell,
        outcome,
        List.of(),
        List.of(),
        "isorun repro '" + id + "'",
        false);
  }

  public static TestResult inCell(String test, SortedMap<String, String> cell, Status status) {
    return test(test + cell.toString().replace(", ", ","), cell, outcome(status, null, null, ""));
  }

  public static List<SortedMap<String, String>> product(Map<String, List<String>> axes) {
    return new Matrix(new TreeMap<>(axes), List.of(), List.of(), false).cells();
  }

  public static Outcome outcome(Status status, String message, String trace, String stdout) {
    return new Outcome(
        status, 12, message, trace, List.of(), null, null, 4321L, 0, stdout, "", false);
  }

  public static ForkRecord fork(int slot, long startMs, String... order) {
    return new ForkRecord(
        "/jdk/bin/java",
        List.of("-Xmx64m"),
        ".",
        slot,
        startMs,
        200,
        300,
        List.of(order),
        List.of("fork.log"),
        true,
        60_000,
        Map.of("JAVA_TOOL_OPTIONS", "-ea"),
        Start.CLONE);
  }

  public static Journal journal(Path directory, TestResult... tests) {
    Journal journal = Journal.create(directory, RUN);
    for (TestResult test : tests) {
      journal.record(test);
    }
    return journal;
  }

  public static List<TestResult> all(Results results) {
    List<TestResult> tests = new ArrayList<>();
    results.forEachTest(tests::add);
    return tests;
  }
}
