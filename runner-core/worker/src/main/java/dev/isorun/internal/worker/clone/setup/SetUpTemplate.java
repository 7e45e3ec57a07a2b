package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.CompilerThresholds;
import dev.isorun.internal.worker.clone.Freezer;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.clone.JdkCaches;
import dev.isorun.internal.worker.clone.library.LibrarySupport;
import dev.isorun.internal.worker.clone.warmup.WarmTemplate;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.WorkOrder;
import dev.isorun.internal.worker.touch.RecorderLibrary;
import dev.isorun.internal.worker.touch.RecorderLibrary.Phase;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Watches a test's set-up in a clone, and then freezes that clone as a template for other tests.
 */
public final class SetUpTemplate {
  private final Message job;
  private final @Nullable String temporary;
  private final ThreadGroup systemGroup = Thread.currentThread().getThreadGroup().getParent();
  private final List<LibrarySupport> libraries = LibrarySupport.all();

  /** The set-up's values of the properties that differ between its forks. */
  private final Map<String, String> forkProperties;

  private @Nullable UnseededRandoms randoms;
  private boolean declined;

  /** Call before any of the project's code runs. The order's job is {@link CloneProtocol#SHARE}. */
  public SetUpTemplate(WorkOrder order) {
    this.job = order.job();
    this.temporary = order.setup().find("temporary");
    this.forkProperties = order.setup().pairs("property");
    forkProperties.keySet().retainAll(job.all("forkProperty"));
    try {
      CompilerThresholds.forSetUp();
      randoms = UnseededRandoms.track(WarmTemplate.generators());
    } catch (IOException | ReflectiveOperationException | RuntimeException e) {
      decline(e);
    }
  }

  /** Tells the runner that this set-up will not be shared, and lets it go on as in any fork. */
  public void decline(Throwable reason) {
    if (!declined) {
      declined = true;
      Freezer.decline(job, reason);
      if (randoms != null) {
        randoms.stop();
      }
      CompilerThresholds.forYoungClone();
    }
  }

  /** Returns in each clone with its request, or null in this process if it could not be frozen. */
  public @Nullable WorkOrder freeze() {
    if (declined) {
      return null;
    }
    try {
      RecorderLibrary.enter(Phase.ISORUN);
      Objects.requireNonNull(randoms).stop();
      JdkCaches.forgetLastPaths();
      Freezer.collectGarbage();
      List<File> movable = new ArrayList<>();
      if (temporary != null) {
        for (LibrarySupport library : libraries) {
          movable.addAll(library.beforeFreeze(temporary));
        }
      }
      Freezer freezer = new Freezer(randoms.stop());
      Message greeting =
          new Message(CloneProtocol.FROZEN)
              .with("setUp", true)
              .with("heldPath", temporary == null ? null : freezer.heldPathIn(temporary, movable));
      PendingTimers timers = new PendingTimers(Internals.initializedClasses());
      holdProjectThreads();
      WorkOrder clone = freezer.freeze(job, greeting);
      adjust(timers, clone);
      return clone;
    } catch (IOException | ReflectiveOperationException | RuntimeException e) {
      afterFreeze(temporary);
      decline(e);
      return null;
    } finally {
      RecorderLibrary.enter(Phase.TESTING);
    }
  }

  /** They must not see a clone before it has its own environment, files and random numbers. */
  private void holdProjectThreads() {
    Thread[] threads = new Thread[systemGroup.activeCount() + 16];
    int count = systemGroup.enumerate(threads);
    for (Thread thread : Arrays.copyOf(threads, count)) {
      // The JDK's pools, which run virtual threads and delayed tasks, have groups of their own.
      if (thread != Thread.currentThread() && thread.getThreadGroup() != systemGroup) {
        CloneLibrary.holdInClones(thread);
      }
    }
  }

  private void adjust(PendingTimers timers, WorkOrder clone) {
    try {
      timers.postpone();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK's classes are not as expected", e);
    }
    // A clone with the set-up's own value keeps whatever the set-up has made of that.
    for (Map.Entry<String, String> own : clone.setup().pairs("property").entrySet()) {
      if (!own.getValue().equals(forkProperties.getOrDefault(own.getKey(), own.getValue()))) {
        System.setProperty(own.getKey(), own.getValue());
      }
    }
    afterFreeze(clone.setup().find("temporary"));
  }

  private void afterFreeze(@Nullable String ownTemporary) {
    if (ownTemporary == null) {
      return;
    }
    try {
      for (LibrarySupport library : libraries) {
        library.afterFreeze(ownTemporary);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a library's classes are not as expected", e);
    }
  }

  /** Call once a clone is ready for the threads that its set-up started. */
  public void resumeThreads() {
    CloneLibrary.stopHolding();
  }
}
