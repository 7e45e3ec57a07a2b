package dev.isorun.internal.fork.ranks;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Verdict;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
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
  private final Set<Integer> released = new HashSet<>();
  private final Set<Integer> failedByRelease = new HashSet<>();
  private final Map<Integer, String> stalledIn = new HashMap<>();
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
    if (first() == null) {
      return RankChannel.Reply.of(
          RankChannel.Answer.REFUSED, ranks(passed) + " ended without reaching this " + call.label);
    }
    released.add(rank);
    return RankChannel.Reply.of(RankChannel.Answer.RELEASED, releaseMessage());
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

  /** Records when the rank's connection closed, which is known sooner than its verdict. */
  synchronized void disconnected(int rank) {
    order.add(rank);
  }

  /** The rank's test failed only because it was released. */
  synchronized void failedByRelease(int rank) {
    failedByRelease.add(rank);
  }

  /** The rank's test is over, or will be once its deferred resources are closed. */
  synchronized void left(int rank, Verdict verdict) {
    order.add(rank);
    if (verdict.kind() == Verdict.Kind.PASSED) {
      passed.add(rank);
    } else if (!isRelease(rank, verdict) && verdict.kind() != Verdict.Kind.NOT_RUN) {
      releasedAt = gone.isEmpty() ? System.nanoTime() : releasedAt;
      gone.putIfAbsent(rank, verdict);
    }
    notifyAll();
  }

  /** Keeps every waiting rank in its call, and records which calls those are. */
  synchronized void timeOut() {
    if (stall == null) {
      round.arrivals.forEach((rank, arrival) -> stalledIn.put(rank, arrival.call().label));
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

  /** The method of {@code Rank} in which it waited when the group timed out, if any. */
  synchronized @Nullable String stalledIn(int rank) {
    return stalledIn.get(rank);
  }

  /** Text to append to "timed out"; null if the group has not timed out. */
  synchronized @Nullable String stall() {
    return stall;
  }

  /** The rank that was the first to fail, crash or skip. */
  synchronized @Nullable Integer first() {
    return order.stream().filter(gone::containsKey).findFirst().orElse(null);
  }

  /** The verdict with which the rank left early; null if it did not. */
  synchronized @Nullable Verdict departureOf(int rank) {
    return gone.get(rank);
  }

  /** Zero if no rank has gone. */
  synchronized Duration sinceRelease() {
    return gone.isEmpty() ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - releasedAt);
  }

  /** Whether the rank has this verdict only because it was released from a collective call. */
  synchronized boolean isRelease(int rank, Verdict verdict) {
    return released.contains(rank)
        && !gone.containsKey(rank)
        && (verdict.kind() == Verdict.Kind.SKIPPED
            || (verdict.kind() == Verdict.Kind.FAILED && failedByRelease.contains(rank)));
  }

  /** What the other ranks are told, once one has left early. */
  synchronized String releaseMessage() {
    int first = requireNonNull(first());
    return "released: " + describe(first, requireNonNull(gone.get(first))) + " first";
  }

  /** As in "rank 2 failed". */
  static String describe(int rank, Verdict verdict) {
    String how =
        switch (verdict.kind()) {
          case FAILED -> "failed";
          case CRASHED -> "crashed";
          case TIMED_OUT -> "timed out";
          case SKIPPED -> "skipped";
          case PASSED, NOT_RUN -> "ended";
        };
    return "rank " + rank + " " + how;
  }

  static String ranks(Collection<Integer> ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ")
        + ranks.stream().map(String::valueOf).collect(Collectors.joining(", "));
  }
}
