package dev.isorun.internal.runner.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a journal back, whether or not its runner lived to finish it. */
final class JournalRecovery {

  private static final int MOST_FORKS = 10_000_000;

  private final Journal into;
  private final Journal planned;
  private final Map<String, Integer> resuming = new HashMap<>();
  private @Nullable RunInfo started;
  private @Nullable RunInfo finished;
  private long lastEndMs;

  private JournalRecovery(Journal into, Journal planned) {
    this.into = into;
    this.planned = planned;
  }

  static void read(InputStream in, Journal into) throws IOException {
    try (Journal planned = Journal.temporary()) {
      JournalRecovery recovery = new JournalRecovery(into, planned);
      recovery.replay(new BufferedReader(new InputStreamReader(in, UTF_8)));
      recovery.finish();
    }
  }

  private void replay(BufferedReader lines) throws IOException {
    int number = 0;
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      number++;
      try (JsonParser in = JsonInput.MAPPER.createParser(line)) {
        if (in.nextToken() != null) {
          apply(JsonInput.bind(in, Journal.Line.class, Map.of()));
        }
      } catch (IOException e) {
        // A kill can tear only the last line.
        if (lines.readLine() != null) {
          throw new JsonInput.Invalid("line " + number + " of the journal is damaged");
        }
      }
    }
  }

  private void apply(Journal.Line line) throws IOException {
    if (line.isorunJournal() != null) {
      JsonInput.checkVersion(line.isorunJournal());
      started = line.run();
    } else if (line.test() != null) {
      into.record(line.test());
      Integer fork = line.test().outcome().fork();
      if (fork != null) {
        into.reserveFork(forkIndex(fork));
      }
    } else if (line.planned() != null) {
      planned.record(line.planned());
    } else if (line.resumed() != null) {
      resuming.merge(line.resumed(), line.forks(), Integer::sum);
    } else if (line.fork() != null) {
      into.record(forkIndex(line.index()), line.fork());
      lastEndMs = Math.max(lastEndMs, line.fork().startMs() + line.fork().durationMs());
    } else if (line.finished() != null) {
      finished = line.finished();
    }
  }

  private static int forkIndex(@Nullable Integer index) throws IOException {
    if (index == null || index < 0 || index > MOST_FORKS) {
      throw new JsonInput.Invalid("no fork " + index);
    }
    return index;
  }

  private void finish() throws IOException {
    if (finished != null) {
      into.finish(finished);
      return;
    }
    RunInfo run = started;
    if (run == null) {
      throw new JsonInput.Invalid("the journal ends before its run begins");
    }
    // A test whose fork was still running may have had further invocations.
    Set<String> begun = new HashSet<>();
    Set<String> cutOff = new HashSet<>();
    List<ForkRecord> forks = into.forks();
    Map<Integer, Boolean> ended = new HashMap<>();
    into.forEachTest(
        test -> {
          boolean over =
              test.outcome().fork() == null
                  || ended.computeIfAbsent(test.outcome().fork(), i -> forks.get(i).slot() > 0);
          for (TestId parent : TestId.parse(test.id()).ancestors()) {
            (over ? begun : cutOff).add(parent.toString());
          }
        });
    begun.removeAll(cutOff);
    begun.removeIf(id -> resuming.getOrDefault(id, 0) > 0);
    planned.forEachTest(
        test -> {
          if (!begun.contains(test.id()) && into.find(test.id()).isEmpty()) {
            into.record(test);
          }
        });
    into.finish(run.endedAfter(lastEndMs, false, List.of()));
  }
}
