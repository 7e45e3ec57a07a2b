package dev.isorun.internal.runner.overlap;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.touch.Board;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.fork.touch.TouchRecorder;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.runner.support.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records the forks of one run, and keeps those apart that would meet. It remembers them, and those
 * that set something too late for a clone. Thread-safe.
 */
public final class Overlaps implements AutoCloseable {
  /** After so many discarded attempts, the next has the machine to itself. */
  private static final int ATTEMPTS_BESIDE_OTHERS = 3;

  private static final int MOST_NAMED = 5;

  private final ForkHost host;
  private final Places places;
  private final Lessons lessons;
  private final Log log;
  private final Set<String> named = new HashSet<>();

  /** For each name that a fork was expected at, that fork and its touch. */
  private final Map<String, Reach> firstExpected = new HashMap<>();

  private @Nullable Board board;
  private @Nullable Referee referee;

  /**
   * @param free see {@link Places}
   * @param memory the file for what is remembered
   */
  public Overlaps(ForkHost host, Path root, List<String> free, Path memory, Log log) {
    this.host = host;
    this.places = new Places(root, free);
    this.lessons = new Lessons(memory);
    this.log = log;
  }

  /** Whether forks can run side by side without changing a verdict, or the user says so. */
  public boolean allowsSeveral() {
    if (places.areAllFree() || host.recorder().isPresent()) {
      return true;
    }
    log.debug("forks are not recorded, because " + host.whyNoRecorder().orElseThrow());
    return false;
  }

  /** False if the user lets all forks overlap. */
  public boolean keepsApart() {
    return !places.areAllFree();
  }

  public Reach reachOf(Supplier<Party> party) {
    if (lessons.isEmpty()) {
      return Reach.NONE;
    }
    Party known = party.get();
    return Reach.of(known, expected(known));
  }

  private Set<Touch> expected(Party party) {
    return lessons.of(party).stream()
        .filter(
            touch -> !touch.kind().isShared() || (!places.areAllFree() && places.isGuarded(touch)))
        .collect(Collectors.toSet());
  }

  /**
   * Waits until a fork may start. Null if the run is ending instead.
   *
   * @param discarded how many of its attempts have been
   * @param apart whether to keep it from others
   */
  public @Nullable Attempt begin(Party party, int discarded, boolean apart) throws IOException {
    TouchRecorder recorder = host.recorder().orElse(null);
    if (recorder == null || !apart || places.areAllFree()) {
      return new Attempt(party, recorder == null ? null : recorder.open(null), null);
    }
    Referee judge = referee(recorder);
    Set<Touch> expected = lessons.isEmpty() ? Set.of() : expected(party);
    announce(Reach.of(party, expected));
    Recording recording = recorder.open(board);
    Seat seat =
        new Seat(
            party,
            recording,
            discarded < ATTEMPTS_BESIDE_OTHERS ? expected : Set.of(Touch.EVERYTHING),
            places::isGuarded);
    boolean entered = false;
    try {
      entered = judge.enter(seat, host::isStopping);
      return entered ? new Attempt(party, recording, seat) : null;
    } finally {
      if (!entered) {
        recording.close();
      }
    }
  }

  private synchronized Referee referee(TouchRecorder recorder) throws IOException {
    if (referee == null) {
      board = recorder.newBoard();
      referee = new Referee(board, this::met);
    }
    return referee;
  }

  private void met(Party one, Touch ofOne, Party other, Touch ofOther) {
    lessons.met(one, ofOne);
    if (!ofOne.equals(Touch.EVERYTHING)) {
      lessons.met(other, ofOther);
    }
    tell(ofOne, ofOther);
  }

  /** Forks that are planned apart never meet, and the user should still know why they wait. */
  private synchronized void announce(Reach reach) {
    for (Touch touch : reach.touches()) {
      Reach first = firstExpected.putIfAbsent(touch.name(), reach);
      if (first != null && first.party().isKeptApartFrom(reach.party())) {
        first.touches().stream().filter(touch::meets).forEach(other -> tell(touch, other));
        if (touch.kind().isChange()) {
          firstExpected.put(touch.name(), reach);
        }
      }
    }
  }

  private void tell(Touch one, Touch other) {
    String line = places.describe(one, other);
    synchronized (named) {
      if (named.size() < MOST_NAMED && named.add(line)) {
        log.info(line);
      }
    }
  }

  /** One attempt of a fork. */
  public final class Attempt implements AutoCloseable {
    /** Null where there is no recorder. */
    public final @Nullable Recording recording;

    private final Party party;
    private final @Nullable Seat seat;
    private boolean left;

    private Attempt(Party party, @Nullable Recording recording, @Nullable Seat seat) {
      this.party = party;
      this.recording = recording;
      this.seat = seat;
    }

    /** Call when none of its processes runs any more. Nothing can discard it afterwards. */
    public boolean counts() {
      leave();
      return recording == null || !recording.isDiscarded();
    }

    /** Whether it has changed an older file or used a server, which cannot be undone. */
    public boolean hasLastingChange() {
      return seat != null && requireNonNull(referee).hasLastingChange(seat);
    }

    /** Once it is known not to count: a file that it has written and that has stayed, or null. */
    public @Nullable String leftover() {
      return seat == null ? null : seat.leftovers.rewritten().or(seat.leftovers::kept).orElse(null);
    }

    private void leave() {
      if (seat != null && !left) {
        left = true;
        requireNonNull(referee).leave(seat);
      }
    }

    @Override
    public void close() throws IOException {
      if (recording == null) {
        return;
      }
      try (Recording ended = recording) {
        leave();
        if (ended.isLate() || !lessons.isEmpty()) {
          learnFrom(ended);
        }
      }
    }

    private void learnFrom(Recording ended) {
      Set<Touch> touched = new HashSet<>(ended.touches().all());
      ended.inherited().all().stream()
          .filter(touch -> touch.kind() == Touch.Kind.SETTING_SET)
          .forEach(touched::add);
      Touches all = new Touches(touched);
      for (String name : all.names(Touch.Kind.SETTING_LATE)) {
        log.debug(
            party.id()
                + " starts again colder, because it "
                + (name.equals(Touch.PRELOADED)
                    ? "could tell that classes were loaded ahead"
                    : "sets " + name + ", which its template had read"));
      }
      lessons.learn(party, all, !ended.isDiscarded() && !host.isStopping());
    }
  }

  @Override
  public synchronized void close() {
    lessons.save();
    try {
      if (referee != null && board != null) {
        referee.close();
        board.close();
      }
    } catch (IOException e) {
      // It goes with the host's temporary directory.
    }
  }
}
