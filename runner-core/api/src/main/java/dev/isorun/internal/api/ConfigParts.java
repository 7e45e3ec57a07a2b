package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.api.TestConfig;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is inside a {@link TestConfig}, kept out of the stable API.
 *
 * @param declarations as {@code OwnSettings} reads them
 */
public record ConfigParts(String name, TestConfig.Body body, List<String> declarations) {
  private static volatile @Nullable Function<Object, ConfigParts> reader;

  /** Called as {@link TestConfig} is initialized, so before there is one to read. */
  public static void readWith(Function<Object, ConfigParts> function) {
    reader = function;
  }

  public static ConfigParts of(TestConfig config) {
    return requireNonNull(reader).apply(config);
  }

  /** Runs the body in this JVM. */
  static void run(TestConfig.Body body) throws Throwable {
    if (!JoinedRank.isRank()) {
      body.run();
      return;
    }
    JoinedRank rank = JoinedRank.current();
    rank.beginTest();
    Throwable thrown = null;
    try {
      body.run();
    } catch (Throwable e) {
      thrown = e;
      rank.leave(e);
    }
    Throwable inGuard = rank.release();
    if (thrown != null && inGuard != null && thrown != inGuard) {
      thrown.addSuppressed(inGuard);
    }
    if (thrown != null || inGuard != null) {
      throw requireNonNullElse(thrown, inGuard);
    }
  }
}
