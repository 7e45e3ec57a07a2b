package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Verdict;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the ranks of a group meet, and the record of the order in which they left. Thread-safe. */
final class Rendezvous {
  private record Arrival(RankChannel.Call call, int root, byte[] bytes) {
    @Override
    public String toString() {
      return call == RankChannel.Call.BROADCAST ? "broadcast from rank " + root : call.label;
    }
  }

  /** One collective call. */
  private static final class Round {
    final SortedMap<Integer, Arrival> arrivals = new TreeMap<>();
    RankChannel.@Nullable Reply reply;
  }

  private final int size;
  private final Set<Integer> order = new LinkedHashSet<>();
  private final Map<Integer, Verdict> gone = new HashMap<>();
  private final Set<Integer> passed = new TreeSet<>();
  private Round round = new Round();
  private long releasedAt;
  private @Nullable String stall;

  Rendezvous(int size) {
    this.size = size;
  }

  synchronized RankChannel.Reply meet(int rank, RankChannel.Call call, int root, byte[] bytes)
      throws InterruptedException {
    Round own = round;
    own.arrivals.put(rank, new Arrival(call, root, bytes));
    if (own.arrivals.size() == size && gone.isEmpty()) {
      own.reply = complete(own.arrivals);
      round = new Round();
      notifyAll();
    }
    // After a timeout nobody moves on, so that the stacks show who waited.
    while (own.reply == null && (stall != null || (gone.isEmpty() && passed.isEmpty()))) {
      wait();
    }
    if (own.reply != null) {
      return own.reply;
    }
    Integer first = first();
    return first != null
        ? RankChannel.Reply.of(
            RankChannel.Answer.RELEASED,
            RankChannel.RELEASED + whoWent(first, requireNonNull(gone.get(first))))
        : RankChannel.Reply.of(
            RankChannel.Answer.REFUSED,
            ranks(passed) + " ended without reaching this " + call.label);
  }

  private static RankChannel.Reply complete(SortedMap<Integer, Arrival> arrivals) {
    Arrival first = requireNonNull(arrivals.get(0));
    for (Map.Entry<Integer, Arrival> other : arrivals.entrySet()) {
      if (other.getValue().call() != first.call() || other.getValue().root() != first.root()) {
        return RankChannel.Reply.of(
            RankChannel.Answer.REFUSED,
            "the ranks are out of step: rank 0 is in %s, and rank %d in %s"
                .formatted(first, other.getKey(), other.getValue()));
      }
    }
    return new RankChannel.Reply(
        RankChannel.Answer.OK,
        arrivals.entrySet().stream()
            .filter(
                each ->
                    first.call() == RankChannel.Call.ALL_GATHER || each.getKey() == first.root())
            .map(each -> each.getValue().bytes())
            .toList());
  }

  /** Its connection has closed, which is known sooner than why. */
  synchronized void disconnected(int rank) {
    order.add(rank);
  }

  /** Its test is over, or will be once its guards have run. */
  synchronized void left(int rank, Verdict verdict) {
    order.add(rank);
    if (verdict.kind() == Verdict.Kind.PASSED) {
      passed.add(rank);
    } else if (!isRelease(verdict) && verdict.kind() != Verdict.Kind.NOT_RUN) {
      releasedAt = gone.isEmpty() ? System.nanoTime() : releasedAt;
      gone.putIfAbsent(rank, verdict);
    }
    notifyAll();
  }

  /** Holds everyone where they are, and notes where that is. */
  synchronized void timeOut() {
    if (stall == null) {
      Set<Integer> missing =
          IntStream.range(0, size)
              .boxed()
              .filter(rank -> !round.arrivals.containsKey(rank))
              .collect(Collectors.toCollection(TreeSet::new));
      stall =
          round.arrivals.isEmpty() || missing.isEmpty()
              ? ""
              : "; %s never reached the %s that %s waited in"
                  .formatted(
                      ranks(missing),
                      round.arrivals.values().iterator().next(),
                      ranks(round.arrivals.keySet()));
    }
  }

  /** Words to follow "timed out"; null if the group has not. */
  synchronized @Nullable String stall() {
    return stall;
  }

  /** The rank that was the first to fail, crash or skip. */
  synchronized @Nullable Integer first() {
    return order.stream().filter(gone::containsKey).findFirst().orElse(null);
  }

  /** What the rank said, or was seen to do, as it went. */
  synchronized @Nullable Verdict partingWords(int rank) {
    return gone.get(rank);
  }

  /** Zero if no rank has gone. */
  synchronized Duration sinceRelease() {
    return gone.isEmpty() ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - releasedAt);
  }

  static boolean isRelease(Verdict verdict) {
    return verdict.kind() == Verdict.Kind.SKIPPED
        && String.valueOf(verdict.message()).startsWith(RankChannel.RELEASED);
  }

  static String whoWent(int rank, Verdict verdict) {
    String how =
        switch (verdict.kind()) {
          case FAILED -> "failed";
          case CRASHED -> "crashed";
          case TIMED_OUT -> "timed out";
          case SKIPPED -> "skipped";
          case PASSED, NOT_RUN -> "ended";
        };
    return "rank " + rank + " " + how + " first";
  }

  static String ranks(Collection<Integer> ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ")
        + ranks.stream().map(String::valueOf).collect(Collectors.joining(", "));
  }
}
