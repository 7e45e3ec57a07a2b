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
      try (JsonParser in = ResultsCodec.FACTORY.createParser(line)) {
        if (in.nextToken() != null) {
          apply(JsonFields.read(in));
        }
      } catch (IOException e) {
        // A kill can tear only the last line.
        if (lines.readLine() != null) {
          throw new JsonFields.Invalid("line " + number + " of the journal is damaged");
        }
      }
    }
  }

  private void apply(JsonFields line) throws IOException {
    if (line.has(Journal.MARK)) {
      JsonDocument.checkVersion(line.integer(Journal.MARK, 0));
      started = ResultsCodec.run(line.object("run"));
    } else if (line.has("test")) {
      TestResult test = ResultsCodec.test(line.object("test"));
      into.record(test);
      Integer fork = test.outcome().fork();
      if (fork != null) {
        into.reserveFork(forkIndex(fork, line));
      }
    } else if (line.has("planned")) {
      planned.record(ResultsCodec.test(line.object("planned")));
    } else if (line.has("resumed")) {
      resuming.merge(line.required("resumed"), line.integer("forks", 0), Integer::sum);
    } else if (line.has("fork")) {
      ForkRecord fork = ResultsCodec.fork(line.object("fork"));
      into.record(forkIndex(line.integer("index", -1), line), fork);
      lastEndMs = Math.max(lastEndMs, fork.startMs() + fork.durationMs());
    } else if (line.has("finished")) {
      finished = ResultsCodec.run(line.object("finished"));
    }
  }

  private static int forkIndex(int index, JsonFields line) throws IOException {
    if (index < 0 || index > MOST_FORKS) {
      throw line.invalid("no fork " + index);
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
      throw new JsonFields.Invalid("the journal ends before its run begins");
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
          if (!begun.contains(test.id()) && !into.ids().contains(test.id())) {
            into.record(test);
          }
        });
    into.finish(run.endedAfter(lastEndMs, false, List.of()));
  }
}
