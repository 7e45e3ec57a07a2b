package dev.isorun.internal.transport.ffi;

import java.util.function.Supplier;

/**
 * Keeps the JVM's signal handlers in place across native calls that replace them.
 *
 * <p>The JVM takes SIGSEGV in ordinary work: null checks, stack overflows, safepoints. libfabric,
 * its dependencies and UCX install handlers that treat it as fatal. Those that can be asked not to
 * are asked, and whatever else changed is put back. A thread that faults before that is not
 * covered: only preloading libjsig closes the gap.
 */
public final class SignalGuard {
  /** HUP, INT, QUIT, ILL, TRAP, ABRT, BUS, FPE, SEGV, USR2 and TERM. */
  private static final int[] SIGNALS = {1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 15};

  @CValue("sizeof(struct sigaction)")
  static final int ACTION_SIZE = 152;

  @CValue("offsetof(struct sigaction, sa_handler)")
  static final int HANDLER = 0;

  private static final NativeFunction SIGACTION = Libc.function("sigaction");

  static {
    Libc.setenvIfUnset("IPATH_NO_BACKTRACE", "1");
    Libc.setenvIfUnset("HFI_NO_BACKTRACE", "1");
    Libc.setenvIfUnset("UCX_ERROR_SIGNALS", "");
  }

  private SignalGuard() {}

  /** One call at a time: a second could otherwise save the first one's foreign handlers. */
  public static synchronized <T> T around(Supplier<T> call) {
    try (Block saved = Block.allocate(SIGNALS.length * ACTION_SIZE);
        Block now = Block.allocate(ACTION_SIZE)) {
      for (int i = 0; i < SIGNALS.length; i++) {
        SIGACTION.call(SIGNALS[i], 0, saved.address() + i * ACTION_SIZE);
      }
      try {
        return call.get();
      } finally {
        for (int i = 0; i < SIGNALS.length; i++) {
          SIGACTION.call(SIGNALS[i], 0, now.address());
          if (now.getLong(HANDLER) != saved.getLong(i * ACTION_SIZE + HANDLER)) {
            SIGACTION.call(SIGNALS[i], saved.address() + i * ACTION_SIZE, 0);
          }
        }
      }
    }
  }
}
