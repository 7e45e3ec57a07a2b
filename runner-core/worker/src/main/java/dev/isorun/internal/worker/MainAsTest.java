package dev.isorun.internal.worker;

import dev.isorun.internal.worker.clone.learn.TransformerWatch;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Runs a {@code main} method as one test, with no JUnit: it passes only if it returns. */
final class MainAsTest {
  private MainAsTest() {}

  static void run(Message job, EventLog events, WorkerExit ending)
      throws ReflectiveOperationException {
    String uniqueId = job.get("uid");
    Method main = Class.forName(job.get("class")).getMethod("main", String[].class);
    events.emit(
        new Message(Protocol.STARTED)
            .with("uid", uniqueId)
            .with("id", job.get("id"))
            .with("name", job.get("id"))
            .with("test", true));
    Message finished = new Message(Protocol.FINISHED).with("uid", uniqueId);
    try {
      main.invoke(null, (Object) new String[0]);
      finished.with("status", "passed");
    } catch (InvocationTargetException e) {
      Throwable thrown = e.getTargetException();
      EventLog.describe(finished, thrown)
          .with("status", isAbort(thrown.getClass()) ? "skipped" : "failed");
      SavedThrowables.save(thrown, finished.get("trace"));
    }
    TransformerWatch.check();
    ending.noteThreads(uniqueId);
    events.emit(finished);
  }

  private static boolean isAbort(@Nullable Class<?> type) {
    return type != null
        && (type.getName().matches(".*[.](TestAborted|AssumptionViolated|Skip)Exception")
            || isAbort(type.getSuperclass()));
  }
}
