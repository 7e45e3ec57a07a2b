package dev.isorun.internal.runner.affected;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.watch.Triggers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One run's use of the records. Even a run that reuses nothing notes its failures there, so that no
 * later one takes an older pass for them. Thread-safe.
 */
public final class Reuse {
  public enum Mode {
    OFF,
    ON,
    /** Everything runs and is recorded, and a failure that would have been missed is reported. */
    CHECK
  }

  private static final String NOT_WHOLE = "its last run was not its own from start to end";

  private final Session session;
  private final Mode mode;
  private final Path directory;
  private final List<Path> own;
  private final List<String> wrongSkips = new CopyOnWriteArrayList<>();
  private long begunAt;
  private @Nullable Set<String> written;
  private @Nullable LoadedClasses loaded;
  private @Nullable RecordStore store;
  private volatile @Nullable PlanRecords records;

  private Reuse(Session session, Mode mode, Path directory, List<Path> own) {
    this.session = session;
    this.mode = mode;
    this.directory = directory;
    this.own = own;
  }

  public static Reuse of(Session session, Options options, Path cache) {
    Mode mode = options.isSet(Option.AFFECTED) ? Mode.ON : Mode.OFF;
    if (options.isSet(Option.CHECK_AFFECTED)) {
      mode = Mode.CHECK;
    }
    Path directory =
        options
            .get(Option.RECORDS, session.state().internal("records"))
            .toAbsolutePath()
            .normalize();
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new UsageException(
          "--records needs a directory, and " + directory + " is a file: name another place");
    }
    // Repetitions are there to find what differs between equal runs.
    return new Reuse(
        session,
        options.get(Option.REPEAT, 1) > 1 ? Mode.OFF : mode,
        directory,
        List.of(cache, session.state().path(), directory));
  }

  public static Reuse none(Session session) {
    return new Reuse(session, Mode.OFF, session.state().internal("records"), List.of());
  }

  private synchronized RecordStore store() {
    if (store == null) {
      store = new RecordStore(directory);
    }
    return store;
  }

  /** For a round of {@code watch}. Call first; {@code paths} then gets those that forks change. */
  public void watch(Set<String> paths, LoadedClasses withoutRecorder) {
    written = paths;
    loaded = session.host().recorder().isPresent() ? null : withoutRecorder;
  }

  public boolean isWatched() {
    return written != null;
  }

  public boolean skipsTests() {
    return mode == Mode.ON;
  }

  /** Looks at the project as it is now. */
  public PlanRecords recordsOf(Plan plan) {
    try {
      return new PlanRecords(plan, session, store(), own);
    } catch (IOException e) {
      throw IoErrors.cannot("read the project's classes", e);
    }
  }

  /** Call before any fork of the plan. */
  public void begin(Plan plan) {
    begunAt = System.nanoTime();
    if (mode != Mode.OFF && !plan.forks().isEmpty()) {
      PlanRecords known = recordsOf(plan);
      records = known;
      if (loaded != null) {
        loaded.begin(plan, known);
        session.host().logLoadedClasses();
      } else {
        session
            .host()
            .whyNoRecorder()
            .ifPresent(reason -> session.log().warn("every test runs, because " + reason));
      }
    }
  }

  /**
   * The same forks, with those last whose tests also run in an earlier cell, which may serve them.
   */
  public List<PlannedFork> cellByCell(List<PlannedFork> forks) {
    if (mode != Mode.ON) {
      return forks;
    }
    Map<String, Integer> counts = new HashMap<>();
    SortedMap<Integer, List<PlannedFork>> rounds = new TreeMap<>();
    for (PlannedFork fork : forks) {
      int round =
          fork.variant().scope().cell().isEmpty()
              ? 1
              : counts.merge(RecordStore.Name.of(fork).tests(), 1, Integer::sum);
      rounds.computeIfAbsent(round, first -> new ArrayList<>()).add(fork);
    }
    return rounds.values().stream().flatMap(List::stream).toList();
  }

  /** For a planned fork that has not run yet. */
  public PlanRecords.Decision decide(PlannedFork fork) {
    PlanRecords known = records;
    if (known == null) {
      return PlanRecords.Decision.run("--affected was not given");
    }
    return loaded != null ? loaded.decide(fork, known) : known.decide(fork);
  }

  /** For each of these, on all processors. */
  public List<PlanRecords.Decision> decideAll(List<PlannedFork> forks) {
    List<PlanRecords.Decision> decisions = forks.parallelStream().map(this::decide).toList();
    session
        .log()
        .debug("--affected: deciding took " + (System.nanoTime() - begunAt) / 1_000_000 + " ms");
    return decisions;
  }

  /**
   * Follows one fork.
   *
   * @param decision null unless it is a planned fork's first run
   */
  public Witness witness(PlannedFork planned, PlanRecords.@Nullable Decision decision) {
    if (decision != null && mode == Mode.ON) {
      session.log().debug(planned.ids().get(0) + " runs, because " + decision.reason());
    }
    return new Witness(planned, decision);
  }

  /** Called on the thread that runs the fork. */
  public final class Witness {
    private final PlannedFork planned;
    private final PlanRecords.@Nullable Decision decision;
    private final Map<String, RecordedTest> tests = new LinkedHashMap<>();
    private @Nullable Recording recording;
    private @Nullable Path classLog;
    private @Nullable String objection;
    private boolean failed;
    private long startedAt;

    private Witness(PlannedFork planned, PlanRecords.@Nullable Decision decision) {
      this.planned = planned;
      this.decision = decision;
    }

    public void starting(ForkFiles files) {
      PlanRecords known = records;
      recording = files.recording();
      classLog = files.classLog();
      startedAt = System.currentTimeMillis();
      try {
        if (known != null && decision != null && recording != null) {
          known.prepare(planned, recording);
        }
      } catch (IOException e) {
        throw IoErrors.cannot("write in " + session.state().path(), e);
      }
    }

    /** Neither the names of {@code test} nor the verdict's message holds a secret. */
    public void finished(TestInfo test, Verdict verdict) {
      failed |= verdict.isFailure();
      if (verdict.kind() != Verdict.Kind.PASSED && !verdict.disabled()) {
        objection = failed ? PlanRecords.FAILED : "it did not pass last time";
      } else if (records != null) {
        String skipReason = verdict.disabled() ? requireNonNullElse(verdict.message(), "") : null;
        tests.put(test.id(), new RecordedTest(test, skipReason));
      }
    }

    /**
     * @param whole whether it has run its own tests and no others, all of them, and ended well
     */
    public void ended(boolean whole) {
      PlanRecords known = records;
      Set<String> paths = written;
      if (paths != null && recording != null) {
        recording.touches().all().stream()
            .filter(touch -> touch.kind().isChange())
            .map(touch -> touch.name() + (touch.kind() == Touch.Kind.TREE ? Triggers.TREE : ""))
            .forEach(paths::add);
      }
      if (failed && mode == Mode.CHECK && decision != null && decision.reason() == null) {
        wrongSkips.add(
            "%s failed, and --affected would have reused its pass: see `isorun inputs`"
                .formatted(planned.ids().get(0)));
      }
      String ranBecause =
          decision == null || decision.reason() == null
              ? "every test was to run"
              : decision.reason();
      try {
        if (known != null && decision != null && loaded != null && classLog != null) {
          String why = objection == null && (!whole || tests.isEmpty()) ? NOT_WHOLE : objection;
          loaded.note(planned, known, classLog, why, List.copyOf(tests.values()));
        } else if (known != null && decision != null) {
          store().write(RecordStore.Name.of(planned), record(known, whole, ranBecause));
        } else if (failed && !store().isEmpty()) {
          store()
              .write(
                  RecordStore.Name.of(planned),
                  PassRecord.unusable(ranBecause, PlanRecords.FAILED));
        }
      } catch (IOException e) {
        throw IoErrors.cannot("write in " + directory, e);
      }
    }

    private PassRecord record(PlanRecords known, boolean whole, String ranBecause)
        throws IOException {
      if (objection != null || !whole || tests.isEmpty() || recording == null) {
        return PassRecord.unusable(ranBecause, requireNonNullElse(objection, NOT_WHOLE));
      }
      try {
        return known.recordOf(
            planned, recording, startedAt, ranBecause, List.copyOf(tests.values()));
      } catch (CannotReuse e) {
        return PassRecord.unusable(ranBecause, e.reason());
      }
    }
  }

  /** Call at the end. Returns what {@code --check-affected} has found. */
  public List<String> finish() {
    if (records != null) {
      store().prune();
      if (isWatched()) {
        // Each save would leave some behind.
        records.dropOldProbes();
        store().pruneShared();
      }
    }
    return List.copyOf(wrongSkips);
  }
}
