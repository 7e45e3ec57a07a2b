package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;

/**
 * The test API, if the project has it. It may be of another release than this worker, so the two
 * share only the names here and JDK types.
 */
public final class TestApi {
  /** The id of the engine that runs {@code @TestConfigs}. */
  public static final String ENGINE = "isorun";

  /** A parameter of the worker's own requests: no child process and no nested launcher has it. */
  public static final String FORKED = "isorun.forked";

  static final String FILTER = "dev.isorun.internal.api.TakeOver";

  private static final String BRIDGE = "dev.isorun.internal.api.Bridge";

  private final @Nullable Method declarationsOf;

  TestApi() throws NoSuchMethodException {
    Method method;
    try {
      method = Class.forName(BRIDGE).getMethod("declarationsOf", Object.class);
    } catch (ClassNotFoundException e) {
      method = null;
    }
    this.declarationsOf = method;
  }

  /** Adds what the test says of its fork, as names and values in turn. */
  void describe(TestDescriptor test, Message found) {
    if (declarationsOf == null) {
      return;
    }
    try {
      found.withAll("own", (List<?>) declarationsOf.invoke(null, test));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the annotations of " + test + " cannot be read", e);
    }
  }
}
