package dev.isorun.internal.runner.report;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands events to reporters in order, on a thread of its own, so that a reporter whose reader
 * stalls cannot hold up the timeout of a running test. Thread-safe.
 */
public final class ReporterThread implements AutoCloseable {
  private final List<Reporter> reporters;
  private final Runnable onFailure;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "isorun-reporters"));
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  /** {@code onFailure} is called when a reporter throws. {@link #close} throws the same again. */
  public ReporterThread(List<Reporter> reporters, Runnable onFailure) {
    this.reporters = List.copyOf(reporters);
    this.onFailure = onFailure;
  }

  /**
   * Never blocks. An event is made only when its turn comes, so waiting ones need hold no output.
   */
  public void send(Supplier<RunEvent> event) {
    thread.execute(
        () -> {
          try {
            RunEvent made = event.get();
            reporters.forEach(reporter -> reporter.on(made));
          } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
            onFailure.run();
          }
        });
  }

  /** Waits until the reporters have had every event, however long their readers take. */
  @Override
  public void close() {
    CompletableFuture.runAsync(thread::shutdown, thread).join();
    RuntimeException thrown = failure.get();
    if (thrown != null) {
      throw thrown;
    }
  }
}
