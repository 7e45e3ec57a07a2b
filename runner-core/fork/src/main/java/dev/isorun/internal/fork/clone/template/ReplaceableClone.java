package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.os.ProcessTree;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * A fork that begins as a clone, and goes on as a fresh JVM if that fails before any test starts.
 */
public class ReplaceableClone implements ProcessTree {
  private static final Duration GREETING_LIMIT = Duration.ofSeconds(15);

  private final CloneStart start;
  private final long startedAt = System.nanoTime();
  private ProcessTree current;
  private boolean replaced;

  public ReplaceableClone(ProcessTree clone, CloneStart start) {
    this.current = clone;
    this.start = start;
  }

  @Override
  public boolean handOver(boolean ended, boolean began) throws IOException {
    if (replaced || began) {
      return false;
    }
    if (ended) {
      replace("a clone ended with exit code " + process().exitValue() + " before its test started");
    } else if (System.nanoTime() - startedAt > GREETING_LIMIT.toNanos()
        && start.files().events().toFile().length() == 0) {
      replace("a clone hung before its test started");
    }
    return replaced;
  }

  /** Continues the fork in another clone. */
  protected final void switchTo(ProcessTree clone) {
    current = clone;
  }

  protected final void replace(String reason) throws IOException {
    replaced = true;
    current.members().forEach(ProcessHandle::destroyForcibly);
    current = start.afresh(reason);
  }

  @Override
  public Process process() {
    return current.process();
  }

  @Override
  public void observe() {
    current.observe();
  }

  @Override
  public List<ProcessHandle> members() {
    return current.members();
  }
}
