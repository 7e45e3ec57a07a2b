package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.os.ProcessTree;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the ranks of a GoogleTest case once one has skipped. The others may have work of their
 * own, so they go on, unless all are seen to be stuck in MPI. Thread-safe.
 */
final class SkipWatch implements AutoCloseable {
  private static final int MOST_RANKS = 16;
  private static final long LONGEST_PAUSE_SECONDS = 60;

  /** How long the calls must last if only one is about data, so that nobody can answer it. */
  private static final Duration ALONE = Duration.ofSeconds(2);

  /** The same if several are, since a large transfer takes its time. */
  private static final Duration WITH_PEERS = Duration.ofSeconds(20);

  private final Path scratch;
  private final BiConsumer<Integer, String> onStuck;
  private final SortedMap<Integer, ProcessTree> running = new ConcurrentSkipListMap<>();
  private final SortedMap<Integer, String> skips = new ConcurrentSkipListMap<>();
  private boolean closed;
  private @Nullable Thread thread;

  /** {@code onStuck} is given a rank that has skipped, and what became of the others. */
  SkipWatch(Path scratch, BiConsumer<Integer, String> onStuck) {
    this.scratch = scratch;
    this.onStuck = onStuck;
  }

  void started(int rank, ProcessTree tree) {
    running.put(rank, tree);
  }

  void ended(int rank) {
    running.remove(rank);
  }

  synchronized void skipped(int rank, String reason) {
    skips.putIfAbsent(rank, reason);
    if (thread == null && !closed) {
      thread = new Thread(this::watch, "isorun-skip-watch");
      thread.start();
    }
  }

  /** The reason of each rank that has skipped. */
  SortedMap<Integer, String> skips() {
    return skips;
  }

  private void watch() {
    try {
      long pause = 1;
      do {
        TimeUnit.SECONDS.sleep(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE_SECONDS);
      } while (!reportIfStuck());
    } catch (IOException | InterruptedException e) {
      // The timeout still ends them.
    }
  }

  private boolean reportIfStuck() throws IOException, InterruptedException {
    SortedMap<Integer, ProcessTree> ranks = new TreeMap<>(running);
    List<Integer> working =
        ranks.keySet().stream().filter(rank -> !skips.containsKey(rank)).toList();
    if (working.isEmpty() || ranks.size() > MOST_RANKS) {
      return false;
    }
    SortedMap<Integer, MpiWaits.Call> calls = new TreeMap<>();
    for (int rank : Stream.concat(working.stream(), ranks.keySet().stream()).distinct().toList()) {
      Optional<MpiWaits.Call> call = MpiWaits.callOf(requireNonNull(ranks.get(rank)).inspectable());
      if (call.isEmpty()) {
        return false;
      }
      calls.put(rank, call.get());
    }
    Optional<Map.Entry<Integer, MpiWaits.Call>> waiting =
        calls.entrySet().stream()
            .filter(call -> working.contains(call.getKey()))
            .filter(call -> !call.getValue().isFinalize())
            .findFirst();
    Duration time =
        calls.values().stream().filter(MpiWaits.Call::movesData).count() <= 1 ? ALONE : WITH_PEERS;
    if (waiting.isEmpty() || !MpiWaits.noneReturns(List.copyOf(calls.values()), time, scratch)) {
      return false;
    }
    onStuck.accept(
        skips.firstKey(),
        "it skipped, and left rank %d waiting in %s: %s"
            .formatted(
                waiting.get().getKey(),
                waiting.get().getValue().name(),
                skips.get(skips.firstKey())));
    return true;
  }

  /** Returns once gdb has let go of the ranks. */
  @Override
  public synchronized void close() {
    closed = true;
    if (thread != null) {
      thread.interrupt();
      RankGroup.join(List.of(thread));
    }
  }
}
