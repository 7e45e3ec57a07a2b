package dev.isorun.internal.worker.junit4;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.runner.Description;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

class RunListenersTest {
  @RunWith(OneTest.class)
  static class Sample {}

  /** Reports one test, which passes. */
  public static class OneTest extends Runner {
    private final Description suite;

    public OneTest(Class<?> type) {
      suite = Description.createSuiteDescription(type);
      suite.addChild(Description.createTestDescription(type, "passes"));
    }

    @Override
    public Description getDescription() {
      return suite;
    }

    @Override
    public void run(RunNotifier notifier) {
      notifier.fireTestStarted(suite.getChildren().get(0));
      notifier.fireTestFinished(suite.getChildren().get(0));
    }
  }

  public static class ThrowsError extends RunListener {
    @Override
    public void testFinished(Description test) {
      throw new AssertionError("leak");
    }
  }

  public static class ThrowsException extends RunListener {
    @Override
    public void testFinished(Description test) {
      throw new IllegalStateException("leak");
    }
  }

  public static class ThrowsAtTheEnd extends RunListener {
    @Override
    public void testRunFinished(Result result) {
      throw new IllegalStateException("ran " + result.getRunCount());
    }
  }

  private static List<String> failuresWith(RunListeners listeners) {
    SummaryGeneratingListener summary = new SummaryGeneratingListener();
    LauncherFactory.create(
            LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .addTestEngines(new Junit4Engine(false))
                .build())
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(Sample.class))
                .filters(listeners)
                .build(),
            summary,
            listeners);
    return summary.getSummary().getFailures().stream()
        .map(failure -> failure.getException().toString())
        .toList();
  }

  @Test
  void whatAListenerThrowsFailsTheClass() {
    for (Class<?> listener : List.of(ThrowsError.class, ThrowsException.class)) {
      assertThat(failuresWith(new RunListeners(listener.getName())))
          .singleElement()
          .asString()
          .contains("leak");
    }
  }

  @Test
  void whatItThrowsAfterTheRunFailsTheFork() {
    RunListeners listeners = new RunListeners(ThrowsAtTheEnd.class.getName());

    assertThat(failuresWith(listeners)).isEmpty();
    assertThatThrownBy(listeners::close).hasMessageContaining("ran 1");
  }

  @Test
  void aMissingListenerIsNamed() {
    assertThatThrownBy(() -> new RunListeners("a.Missing"))
        .hasMessageContainingAll("a.Missing", "class path");
  }
}
