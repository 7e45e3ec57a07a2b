package dev.isorun.internal.runner.repro;

import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.RunInfo;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.worker.protocol.TestId;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a results file says about how its tests ran.
 *
 * @param projectArgs as in {@link RunInfo}
 */
public record RecordedRun(List<String> projectArgs, Map<String, Entry> tests) {
  public static final RecordedRun NONE = new RecordedRun(List.of(), Map.of());

  /**
   * One recorded test.
   *
   * @param bareId without its config and cell
   * @param scope only names them: their variables are in {@code env}
   */
  public record Entry(
      String id,
      String bareId,
      IdScope scope,
      Map<String, @Nullable String> env,
      @Nullable ForkRecord fork,
      @Nullable String invocation) {
    /** The ids of the tests that ran before it in its JVM. */
    public List<String> predecessors() {
      return fork == null
          ? List.of()
          : fork.order().subList(0, Math.max(0, fork.order().indexOf(id)));
    }
  }

  public static RecordedRun read(Path file) {
    try (StoredResults results = ResultsFile.open(file)) {
      // Copied, because that list parses a fork again each time it is asked for one.
      List<ForkRecord> forks = List.copyOf(results.forks());
      Map<String, Entry> tests = new LinkedHashMap<>();
      results.forEachTest(
          test -> {
            Integer index = test.outcome().fork();
            ForkRecord fork =
                index != null && index >= 0 && index < forks.size() ? forks.get(index) : null;
            tests.put(
                test.id(),
                new Entry(test.id(), bare(test), scope(test), test.env(), fork, test.invocation()));
          });
      return new RecordedRun(results.run().projectArgs(), tests);
    }
  }

  /** Writes results that have no tests, and only say how the project is set up. */
  public static void writeSetup(List<String> projectArgs, Path file) {
    try (Journal empty = Journal.temporary()) {
      empty.finish(RunInfo.ofNoPlan(projectArgs));
      ResultsFile.write(empty, file);
    }
  }

  private static IdScope scope(TestResult test) {
    SortedMap<String, @Nullable String> cell = new TreeMap<>();
    if (test.cell() != null) {
      cell.putAll(test.cell());
    }
    return new IdScope(test.module(), test.config(), cell, Map.of());
  }

  private static String bare(TestResult test) {
    TestId id = TestId.parse(test.id());
    id = test.cell() == null || test.cell().isEmpty() ? id : id.withoutCell();
    return (test.config() == null ? id : id.withoutConfig()).toString();
  }

  /** The entry of this test, or of the first of its invocations to run. */
  public @Nullable Entry find(PlannedTest test) {
    Entry entry = tests.get(test.id());
    if (entry != null) {
      return entry;
    }
    TestId id = TestId.parse(test.id());
    for (int depth = 1; entry == null && depth <= 4; depth++) {
      entry = tests.get(id.at(Collections.nCopies(depth, 1)).toString());
    }
    return entry;
  }
}
