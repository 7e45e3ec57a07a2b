package dev.isorun.internal.runner.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How long each fork took last time, so that the longest start first and no core idles at the end.
 */
public final class ForkDurations {
  private static final int MOST_ENTRIES = 200_000;
  private static final long BRIEF_MS = 5000;

  private final Path file;

  /** By a digest of the fork's ids; the longest unused come first. */
  private final Map<String, Long> durations = new LinkedHashMap<>();

  public ForkDurations(StateDirectory state) {
    this.file = state.internal("durations");
    try {
      for (String line : Files.readAllLines(file)) {
        int space = line.indexOf(' ');
        durations.put(line.substring(0, space), Long.valueOf(line.substring(space + 1)));
      }
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
      // It is only a hint, and this run writes it anew.
    }
  }

  /** Forks that have not run before might be long, so they go first: those with most tests. */
  synchronized List<PlannedFork> longestFirst(List<PlannedFork> forks) {
    record Weighed(PlannedFork fork, long weight) {}
    long unknown = Integer.MAX_VALUE;
    return forks.stream()
        .map(f -> new Weighed(f, durations.getOrDefault(key(f), unknown + f.targets().size())))
        .sorted(Comparator.comparingLong(Weighed::weight).reversed())
        .map(Weighed::fork)
        .toList();
  }

  synchronized boolean wasBrief(PlannedFork fork) {
    return durations.getOrDefault(key(fork), BRIEF_MS) < BRIEF_MS;
  }

  synchronized void record(PlannedFork fork, long durationMs) {
    String key = key(fork);
    durations.remove(key);
    durations.put(key, durationMs);
  }

  public synchronized void save() {
    StringBuilder text = new StringBuilder();
    durations.entrySet().stream()
        .skip(Math.max(0, durations.size() - MOST_ENTRIES))
        .forEach(e -> text.append(e.getKey()).append(' ').append(e.getValue()).append('\n'));
    try {
      AtomicFile.write(file, out -> out.write(text.toString().getBytes(UTF_8)));
    } catch (IOException e) {
      // The next run then uses the older times.
    }
  }

  private static String key(PlannedFork fork) {
    return new Digest().addAll(fork.ids()).hex();
  }
}
