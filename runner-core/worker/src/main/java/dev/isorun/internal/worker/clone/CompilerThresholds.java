package dev.isorun.internal.worker.clone;

import org.jspecify.annotations.Nullable;

/**
 * Changes when the JIT compiles. Whatever a clone compiles is lost with it, so a template compiles
 * early, and a young clone late. One that keeps running, or that computes, gets the JVM's own
 * thresholds back.
 */
public final class CompilerThresholds {
  private static final long YOUTH_NANOS = 1_000_000_000L;

  private static final long YOUTH_AFTER_SET_UP_NANOS = 1_500_000_000L;
  private static final long PRECOMPILED_AFTER_SET_UP_MS = 3000;

  private static final String[] FLAGS = {
    "Tier3InvocationThreshold",
    "Tier3MinInvocationThreshold",
    "Tier3CompileThreshold",
    "Tier4InvocationThreshold",
    "Tier4MinInvocationThreshold",
    "Tier4CompileThreshold",
    "Tier3BackEdgeThreshold",
    "Tier4BackEdgeThreshold"
  };

  // In the order of FLAGS. The optimizing compiler waits 30 times as long as it would.
  private static final long[] EAGER_WARM_UP = {
    20, 10, 200, 150_000, 18_000, 450_000, 40_000, 20_000
  };
  private static final long[] WARM_UP = {200, 100, 2000, 150_000, 18_000, 450_000, 40_000, 20_000};

  // More calls than in the warm-up, or every clone would compile what was nearly due at the freeze.
  // Those for loops are the JVM's own: higher ones can leave a long test with slower code.
  private static final long[] YOUNG_CLONE = {
    2000, 600, 12_000, 300_000, 36_000, 900_000, 60_000, 40_000
  };

  private static final String[] INLINING = {"C1MaxInlineSize", "C1MaxTrivialSize"};
  private static final String[] LAST_TIER = {"TieredStopAtLevel"};
  private static final long WITHOUT_PROFILING = 1;
  private static final long WITHOUT_OPTIMIZING = 3;

  // The JVM's own values, while others are set.
  private static long @Nullable [] lastTier;
  private static long @Nullable [] inlining;
  private static long @Nullable [] defaults;
  private static boolean young;

  /** The CPU time after which the code that was compiled ahead is dropped; 0 if there is none. */
  private static long precompiledMs;

  /** Null while isorun prepares a freeze. */
  private static @Nullable Computation computation;

  private static long youngUntil;

  private CompilerThresholds() {}

  /** With {@code eager}, even code that runs once for each test is compiled within a few rounds. */
  public static synchronized void forWarmUp(boolean eager) {
    comeOfAge();
    long[] previous = set(eager ? EAGER_WARM_UP : WARM_UP);
    if (defaults == null) {
      defaults = previous;
    }
  }

  /** What a shared set-up has compiled, its clones keep. */
  public static synchronized void forSetUp() {
    if (defaults != null) {
      forWarmUp(false);
    }
  }

  public static synchronized void testBegins() {
    if (computation != null) {
      computation.testBegins();
    }
  }

  /** Keeps everything as it is until {@link #forYoungClone}. */
  public static synchronized void hold() {
    computation = null;
  }

  /**
   * Does nothing unless {@link #forWarmUp} was called in this process or its template. Where code
   * was compiled ahead, a young clone profiles nothing: all its code is dropped if it runs long.
   */
  public static synchronized void forYoungClone() {
    computation = new Computation();
    if (inlining != null) {
      set(INLINING, inlining);
      inlining = null;
    }
    if (defaults != null) {
      set(YOUNG_CLONE);
      young = true;
      youngUntil = System.nanoTime() + YOUTH_NANOS;
      if (precompiledMs > 0) {
        stopAt(WITHOUT_PROFILING);
      }
    }
  }

  /**
   * Call after {@link #forYoungClone}. A set-up leaves so many methods nearly due that the
   * optimizing compiler would take a core in each clone, for code that comes too late.
   */
  public static synchronized void forCloneOfSetUp() {
    precompiledMs = Math.min(precompiledMs, PRECOMPILED_AFTER_SET_UP_MS);
    if (young) {
      youngUntil = System.nanoTime() + YOUTH_AFTER_SET_UP_NANOS;
      stopAt(WITHOUT_OPTIMIZING);
    }
  }

  /**
   * Call before methods are compiled ahead of their use; it holds until {@link #forYoungClone}. The
   * first compiler is told that it is the only one, or it would leave each reference to a class for
   * each clone to patch. It inlines nothing, since only a call makes it expect that an initializer
   * has changed a field. That goes for the JDK's methods too, into which it would inline an
   * interface's only implementation.
   */
  public static synchronized void forCompilingAhead(long lifeMs) {
    precompiledMs = lifeMs;
    stopAt(WITHOUT_PROFILING);
    if (inlining == null) {
      inlining = set(INLINING, new long[INLINING.length]);
    }
  }

  /** From now on hardly anything is compiled but what is asked for. */
  public static synchronized void raise() {
    set(YOUNG_CLONE);
  }

  private static void stopAt(long tier) {
    long[] previous = set(LAST_TIER, new long[] {tier});
    if (lastTier == null) {
      lastTier = previous;
    }
  }

  /**
   * Restores the defaults once the clone is no longer young. Returns the milliseconds after which
   * to call again, or {@code usualMs}.
   */
  public static synchronized long tick(long usualMs) {
    if (computation == null) {
      return Computation.LOOK_EVERY_MS;
    }
    if (!young && precompiledMs == 0) {
      return usualMs;
    }
    long usedMs = CloneLibrary.processorMillis();
    boolean computes = computation.isGoingOn(usedMs, CloneLibrary.initializedCount());
    if (precompiledMs > 0 && (computes || usedMs > precompiledMs)) {
      precompiledMs = 0;
      comeOfAge();
      CloneLibrary.discardCompiledCode();
    }
    if (young && (computes || System.nanoTime() - youngUntil > 0)) {
      comeOfAge();
    }
    return Computation.LOOK_EVERY_MS;
  }

  private static void comeOfAge() {
    young = false;
    if (lastTier != null) {
      set(LAST_TIER, lastTier);
      lastTier = null;
    }
    if (defaults != null) {
      set(defaults);
    }
  }

  private static long[] set(long[] values) {
    return set(FLAGS, values);
  }

  private static long[] set(String[] flags, long[] values) {
    long[] previous = new long[flags.length];
    for (int i = 0; i < flags.length; i++) {
      previous[i] = CloneLibrary.swapFlag(CloneLibrary.encode(flags[i]), values[i]);
    }
    return previous;
  }
}
