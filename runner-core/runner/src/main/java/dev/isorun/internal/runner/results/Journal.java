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
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Results as they come. Each is on disk when its call returns, so they outlive a killed runner;
 * memory holds only ids and positions. Only {@link #pin}'s result may be used by a second thread.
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

  private record TestLine(long offset, int length, Status status) {}

  private record ForkLine(long offset, int length) {}

  private final LineFile file;
  private final NavigableMap<String, TestLine> tests = new TreeMap<>();
  private final List<@Nullable ForkLine> forks = new ArrayList<>();
  private final Map<Status, Integer> counts = new EnumMap<>(Status.class);
  private RunInfo run;
  private boolean hasCells;

  Journal(LineFile file, RunInfo started) {
    this.file = file;
    this.run = started;
  }

  public static Journal create(Path runDirectory, RunInfo started) {
    LineFile file = LineFile.create(runDirectory.resolve(FILE_NAME));
    try {
      file.append(
          out -> {
            out.writeNumberField(MARK, ResultsCodec.SCHEMA_VERSION);
            out.writeFieldName("run");
            ResultsCodec.write(out, started);
          });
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
    long offset = file.end();
    int length = append("test", result);
    TestLine replaced = tests.put(result.id(), new TestLine(offset, length, result.status()));
    counts.merge(result.status(), 1, Integer::sum);
    hasCells |= result.cell() != null;
    if (replaced == null) {
      return null;
    }
    counts.merge(replaced.status(), -1, Integer::sum);
    return replaced.status();
  }

  /** Indices may come in any order. */
  public void record(int index, ForkRecord fork) {
    long offset = file.end();
    int length =
        file.append(
            out -> {
              out.writeNumberField("index", index);
              out.writeFieldName("fork");
              ResultsCodec.write(out, fork);
            });
    reserveFork(index);
    forks.set(index, new ForkLine(offset, length));
  }

  /**
   * Notes a test that is to run. It shows only in the journal of a runner that was killed, and only
   * if it has no result, and no invocations in forks that all ended.
   */
  public void planned(TestResult notRun) {
    append("planned", notRun);
  }

  /**
   * Notes that one more fork, or one fewer, has further invocations of a planned test to run. While
   * any has, the test shows as if it had not begun.
   */
  public void resumed(String id, int forks) {
    file.append(
        out -> {
          out.writeStringField("resumed", id);
          out.writeNumberField("forks", forks);
        });
  }

  /** {@link #run} gives {@code ended} from now on, even if the disk refuses it. */
  public void finish(RunInfo ended) {
    run = ended;
    file.append(
        out -> {
          out.writeFieldName("finished");
          ResultsCodec.write(out, ended);
        });
  }

  public Optional<TestResult> find(String id) {
    return Optional.ofNullable(tests.get(id)).map(this::read);
  }

  /** The current result with this id, read from disk when it is asked for. */
  public Supplier<TestResult> pin(String id) {
    TestLine line = requireNonNull(tests.get(id));
    return () -> read(line);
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
    return Summary.of(counts);
  }

  @Override
  public void forEachTest(Consumer<TestResult> visitor) {
    for (TestLine line : tests.values()) {
      visitor.accept(read(line));
    }
  }

  @Override
  public void forEachTest(Set<Status> statuses, Consumer<TestResult> visitor) {
    for (TestLine line : tests.values()) {
      if (statuses.contains(line.status())) {
        visitor.accept(read(line));
      }
    }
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
        ForkLine line = forks.get(index);
        return line == null
            ? UNKNOWN_FORK
            : file.read(line.offset(), line.length(), in -> ResultsCodec.fork(in.object("fork")));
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

  Set<String> ids() {
    return tests.keySet();
  }

  void reserveFork(int index) {
    while (forks.size() <= index) {
      forks.add(null);
    }
  }

  private int append(String key, TestResult result) {
    return file.append(
        out -> {
          out.writeFieldName(key);
          ResultsCodec.write(out, result);
        });
  }

  private TestResult read(TestLine line) {
    return file.read(line.offset(), line.length(), in -> ResultsCodec.test(in.object("test")));
  }
}
