package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.process.StreamlessProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A process that a launcher started. Only its exit code is known here, and only the launcher can
 * end it.
 */
final class RemoteProcess extends StreamlessProcess implements ProcessTree {
  private final LongSupplier pid;
  private final Supplier<Optional<Integer>> exitCode;
  private final Path leftovers;
  private final boolean onThisHost;

  /**
   * @param leftovers where its script lists the processes that it had to end
   * @param onThisHost whether the pid means anything here
   */
  RemoteProcess(
      LongSupplier pid, Supplier<Optional<Integer>> exitCode, Path leftovers, boolean onThisHost) {
    this.onThisHost = onThisHost;
    this.leftovers = leftovers;
    this.pid = pid;
    this.exitCode = exitCode;
  }

  @Override
  public Process process() {
    return this;
  }

  @Override
  public void observe() {
    // The script looks for its descendants.
  }

  @Override
  public List<ProcessHandle> members() {
    return List.of();
  }

  @Override
  public List<ProcessHandle> inspectable() {
    return ProcessHandle.of(pid()).filter(process -> onThisHost).stream()
        .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
        .toList();
  }

  @Override
  public List<String> endedElsewhere() {
    return LogSlice.of(leftovers).read(LogSlice.KEPT_BYTES).lines().toList();
  }

  @Override
  public long pid() {
    return pid.getAsLong();
  }

  @Override
  public boolean isAlive() {
    return exitCode.get().isEmpty();
  }

  @Override
  public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
    long deadline = System.nanoTime() + unit.toNanos(timeout);
    while (isAlive() && System.nanoTime() - deadline < 0) {
      Thread.sleep(25);
    }
    return !isAlive();
  }

  @Override
  public int waitFor() throws InterruptedException {
    waitFor(3650, TimeUnit.DAYS);
    return exitValue();
  }

  @Override
  public int exitValue() {
    return exitCode.get().orElseThrow(IllegalThreadStateException::new);
  }

  @Override
  public void destroy() {
    throw new UnsupportedOperationException("only its launcher can end it");
  }
}
