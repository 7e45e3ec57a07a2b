package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.Start;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Results as they come. Each is on disk when its call returns, so they outlive a killed runner;
 * beyond the first few, memory holds only ids and positions. Only {@link #pin}'s result may be used
 * by a second thread.
 */
public final class Journal implements StoredResults {
  /** The name of the file in a run's directory, for {@link ResultsFile#open}. */
  public static final String FILE_NAME = "journal.jsonl";

  /** The first key of the first line, which tells a journal from a results file. */
  static final String MARK = "isorunJournal";

  /** Stands for a fork that had not ended, so that the indices of the others hold. */
  static final ForkRecord UNKNOWN_FORK =
      new ForkRecord(
          "", List.of(), ".", 0, 0, 0, 0, List.of(), List.of(), false, 0, Map.of(), Start.FRESH);

  /** What lies within so many bytes stays in memory too, so that a short run reads no JSON. */
  private static final long KEPT_BYTES = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 128);

  /** One line as it is read. Which of the fields it has tells what it says. */
  record Line(
      @Nullable Integer isorunJournal,
      @Nullable RunInfo run,
      @Nullable TestResult test,
      @Nullable TestResult planned,
      @Nullable String resumed,
      int forks,
      @Nullable Integer index,
      @Nullable ForkRecord fork,
      @Nullable RunInfo finished) {}

  private record TestLine(Supplier<TestResult> result, Status status, boolean reused) {}

  private final LineFile file;
  private final NavigableMap<String, TestLine> tests = new TreeMap<>();
  private final List<Supplier<ForkRecord>> forks = new ArrayList<>();
  private final Map<Status, Integer> counts = new EnumMap<>(Status.class);
  private RunInfo run;
  private boolean hasCells;
  private int reused;

  Journal(LineFile file, RunInfo started) {
    this.file = file;
    this.run = started;
  }

  public static Journal create(Path runDirectory, RunInfo started) {
    LineFile file = LineFile.create(runDirectory.resolve(FILE_NAME));
    try {
      file.append(MARK, JsonOutput.SCHEMA_VERSION, "run", started);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
    return new Journal(file, started);
  }

  /**
   * An empty journal in a temporary file, for results that are read or merged; {@link #finish} says
   * which run they are of.
   */
  public static Journal temporary() {
    return new Journal(LineFile.temporary(), RunInfo.ofNoPlan(List.of()));
  }

  /** Replaces any earlier result with the same id, and returns the status of that one. */
  public @Nullable Status record(TestResult result) {
    Supplier<TestResult> stored = store(result, Line::test, "test", result);
    TestLine replaced =
        tests.put(result.id(), new TestLine(stored, result.status(), result.reused()));
    counts.merge(result.status(), 1, Integer::sum);
    hasCells |= result.cell() != null;
    reused += (result.reused() ? 1 : 0) - (replaced != null && replaced.reused() ? 1 : 0);
    if (replaced == null) {
      return null;
    }
    counts.merge(replaced.status(), -1, Integer::sum);
    return replaced.status();
  }

  /** Indices may come in any order. */
  public void record(int index, ForkRecord fork) {
    Supplier<ForkRecord> stored = store(fork, Line::fork, "index", index, "fork", fork);
    reserveFork(index);
    forks.set(index, stored);
  }

  /**
   * Notes a test that is to run. It shows only in the journal of a runner that was killed, and only
   * if it has no result, and no invocations in forks that all ended.
   */
  public void planned(TestResult notRun) {
    file.append("planned", notRun);
  }

  /**
   * Notes that one more fork, or one fewer, has further invocations of a planned test to run. While
   * any has, the test shows as if it had not begun.
   */
  public void resumed(String id, int forks) {
    file.append("resumed", id, "forks", forks);
  }

  /** {@link #run} gives {@code ended} from now on, even if the disk refuses it. */
  public void finish(RunInfo ended) {
    run = ended;
    file.append("finished", ended);
  }

  @Override
  public Optional<TestResult> find(String id) {
    return Optional.ofNullable(tests.get(id)).map(line -> line.result().get());
  }

  /** The current result with this id, read from disk when it is asked for. */
  public Supplier<TestResult> pin(String id) {
    return requireNonNull(tests.get(id)).result();
  }

  public boolean hasIdStartingWith(String prefix) {
    String next = tests.ceilingKey(prefix);
    return next != null && next.startsWith(prefix);
  }

  @Override
  public RunInfo run() {
    return run;
  }

  @Override
  public Summary summary() {
    return Summary.of(counts, reused);
  }

  @Override
  public Stream<TestResult> tests() {
    return tests.values().stream().map(line -> line.result().get());
  }

  @Override
  public Stream<TestResult> first(int most, Set<Status> statuses) {
    return tests.values().stream()
        .filter(line -> statuses.contains(line.status()))
        .limit(most)
        .map(line -> line.result().get());
  }

  @Override
  public boolean mayHaveMatrix() {
    return hasCells;
  }

  /** A view that reads from disk. A fork that has not been recorded has slot 0. */
  @Override
  public List<ForkRecord> forks() {
    return new AbstractList<>() {
      @Override
      public ForkRecord get(int index) {
        return forks.get(index).get();
      }

      @Override
      public int size() {
        return forks.size();
      }
    };
  }

  @Override
  public void close() {
    file.close();
  }

  void reserveFork(int index) {
    while (forks.size() <= index) {
      forks.add(() -> UNKNOWN_FORK);
    }
  }

  /**
   * Appends a line that holds {@code value} as its {@code part}, and returns how to get it back.
   */
  private <T> Supplier<T> store(T value, Function<Line, @Nullable T> part, Object... fields) {
    long offset = file.end();
    int length = file.append(fields);
    return offset + length < KEPT_BYTES
        ? () -> value
        : () -> requireNonNull(part.apply(file.read(offset, length, Line.class)));
  }
}
