package dev.isorun.internal.api;

import dev.isorun.internal.worker.TestApi;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.LauncherDiscoveryListener;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * Takes the API's tests away from Jupiter where {@link ForkingEngine} is to fork them. An extension
 * could not: static initializers and other extensions would already have run in this JVM.
 */
public final class TakeOver implements PostDiscoveryFilter, LauncherDiscoveryListener {
  /**
   * Static, because a filter is not given the request, and the launcher makes a separate instance
   * as listener.
   */
  private static final ThreadLocal<Deque<Boolean>> TAKING =
      ThreadLocal.withInitial(ArrayDeque::new);

  public TakeOver() {}

  @Override
  public void launcherDiscoveryStarted(LauncherDiscoveryRequest request) {
    TAKING
        .get()
        .push(
            !ForkingEngine.isForked(request.getConfigurationParameters())
                && request.getEngineFilters().stream()
                    .allMatch(filter -> filter.apply(new ForkingEngine()).included()));
  }

  @Override
  public void launcherDiscoveryFinished(LauncherDiscoveryRequest request) {
    TAKING.get().poll();
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    boolean taken =
        Boolean.TRUE.equals(TAKING.get().peek())
            && !(test instanceof ForkedNode)
            && !Declarations.of(test).isEmpty()
            && suiteHasEngine(test);
    return taken ? FilterResult.excluded("isorun forks it") : FilterResult.included(null);
  }

  /** A suite has engines of its own choice, whatever the request around it includes. */
  private static boolean suiteHasEngine(TestDescriptor test) {
    for (TestDescriptor at = test.getParent().orElse(null);
        at != null;
        at = at.getParent().orElse(null)) {
      if (at.getUniqueId().getLastSegment().getType().equals("suite")) {
        return at.getChildren().stream()
            .anyMatch(
                engine -> engine.getUniqueId().getLastSegment().getValue().equals(TestApi.ENGINE));
      }
    }
    return true;
  }
}
