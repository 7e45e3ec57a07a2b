package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.process.ForkFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * A fork that begins as a clone, and goes on as a fresh JVM if that fails before any test starts.
 */
public class ReplaceableClone implements ProcessControl.Family {
  private static final Duration GREETING_LIMIT = Duration.ofSeconds(15);

  /** Starts the fork's worker again, in a fresh JVM. */
  public interface Replacement {
    ProcessControl.Family start(String reason) throws IOException;
  }

  private final ForkFiles files;
  private final Replacement replacement;
  private final long startedAt = System.nanoTime();
  private ProcessControl.Family current;
  private boolean replaced;

  public ReplaceableClone(ProcessControl.Family clone, ForkFiles files, Replacement replacement) {
    this.current = clone;
    this.files = files;
    this.replacement = replacement;
  }

  @Override
  public boolean handOver(boolean ended, boolean began) throws IOException {
    if (replaced || began) {
      return false;
    }
    if (ended) {
      replace("a clone ended with exit code " + process().exitValue() + " before its test started");
    } else if (System.nanoTime() - startedAt > GREETING_LIMIT.toNanos()
        && files.events().toFile().length() == 0) {
      replace("a clone hung before its test started");
    }
    return replaced;
  }

  /** Continues the fork in another clone. */
  protected final void switchTo(ProcessControl.Family clone) {
    current = clone;
  }

  protected final void replace(String reason) throws IOException {
    replaced = true;
    current.members().forEach(ProcessHandle::destroyForcibly);
    current = replacement.start(reason);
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
