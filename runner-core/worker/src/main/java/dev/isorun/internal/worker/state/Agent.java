package dev.isorun.internal.worker.state;

import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Only an agent can list the loaded classes. It transforms none of them. */
public final class Agent {
  private static volatile @Nullable Instrumentation instrumentation;

  private Agent() {}

  public static void premain(@Nullable String options, Instrumentation given) {
    instrumentation = given;
  }

  static Instrumentation instrumentation() {
    return Objects.requireNonNull(instrumentation, "the JVM was started without the agent");
  }
}
