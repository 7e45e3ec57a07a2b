package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Settings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets a fork up to wait for a debugger, as {@code --debug} asks. */
public final class Debugging {
  /** Long enough for any debugging session, short enough to count in nanoseconds. */
  public static final Duration NO_TIMEOUT = Duration.ofDays(365);

  private static final String AGENT =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:";
  private static final int DEFAULT_PORT = 5005;

  private Debugging() {}

  /** The port that these options ask for; null if they ask for no debugging. */
  public static @Nullable Integer port(Options options) {
    return options.isSet(Option.DEBUG) || options.has(Option.DEBUG_PORT)
        ? options.get(Option.DEBUG_PORT, DEFAULT_PORT)
        : null;
  }

  /** The fork with no timeout or retries, on a loopback port. Each further rank takes the next. */
  public static PlannedFork of(PlannedFork fork, int port) {
    if (!fork.isJvm()) {
      throw new UsageException(
          "--debug needs a JVM: give a native program a --wrapper such as gdbserver");
    }
    String own = fork.hasRanks() && port != 0 ? "${isorun.rank+" + port + "}" : "" + port;
    Settings settings =
        fork.variant()
            .settings()
            .plusJvmArgs(List.of(AGENT + own))
            .with(Option.TIMEOUT, NO_TIMEOUT)
            .with(Option.RETRIES, 0);
    return fork.in(fork.variant().with(settings));
  }

  /** Whether a recorded JVM argument is one that {@link #of} added. */
  public static boolean isAgent(String jvmArg) {
    return jvmArg.startsWith(AGENT);
  }
}
