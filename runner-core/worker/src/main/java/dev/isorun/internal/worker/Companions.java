package dev.isorun.internal.worker;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.buildtool.SurefirePlatform;
import dev.isorun.internal.worker.junit4.RunListeners;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** What accompanies a fork's executions: the build's listeners, and the keeper of jqwik's file. */
final class Companions {
  private final Message setup;
  private final BuildSettings build;
  private final EventLog events;
  private @Nullable RunListeners junit4;
  private @Nullable List<TestExecutionListener> ofSurefire;
  private @Nullable JqwikFailures jqwik;

  Companions(Message setup, BuildSettings build, EventLog events) {
    this.setup = setup;
    this.build = build;
    this.events = events;
  }

  /** Adds what they need to the request for a batch. */
  void prepare(LauncherDiscoveryRequestBuilder request, Message batch) {
    String listeners = build.text(BuildSettings.LISTENERS);
    if (!listeners.isEmpty()
        && ofSurefire == null
        && build.uses(BuildSettings.Provider.SUREFIRE_PLATFORM)) {
      ofSurefire = SurefirePlatform.listeners(build);
    }
    if (!listeners.isEmpty() && junit4 == null && build.usesSurefireJunit4()) {
      junit4 = new RunListeners(listeners);
    }
    if (junit4 == null && batch.all("engine").contains("junit-vintage")) {
      junit4 = new RunListeners("");
    }
    if (junit4 != null) {
      request.filters(junit4);
    }
    List<String> engines = batch.all("engine");
    boolean mayRunJqwik =
        engines.contains("jqwik")
            || (engines.contains("junit-platform-suite")
                && Platform.has("net/jqwik/engine/JqwikTestEngine.class"));
    jqwik = mayRunJqwik ? jqwikFailures() : null;
    if (jqwik != null) {
      jqwik.makeCopy();
      request.configurationParameter(JqwikFailures.PARAMETER, jqwik.copy.getAbsolutePath());
    }
  }

  /** Null where the project has switched jqwik's file off. */
  private @Nullable JqwikFailures jqwikFailures() {
    String file =
        Platform.configuration(setup).get(JqwikFailures.PARAMETER).orElse(JqwikFailures.USUAL_FILE);
    if (file.trim().isEmpty()) {
      return null;
    }
    File fork = events.fileOfFork("");
    String lifeline = setup.find("lifeline");
    File run = lifeline == null ? fork : new File(lifeline).getAbsoluteFile().getParentFile();
    return new JqwikFailures(new File(file), run, fork);
  }

  /** The listeners for the batch that was last prepared. */
  TestExecutionListener[] and(TestExecutionListener... own) {
    List<TestExecutionListener> all = new ArrayList<>(Arrays.asList(own));
    if (ofSurefire != null) {
      all.addAll(ofSurefire);
    }
    if (junit4 != null) {
      all.add(junit4);
    }
    if (jqwik != null) {
      all.add(jqwik);
    }
    return all.toArray(new TestExecutionListener[0]);
  }

  void close() {
    if (junit4 != null) {
      junit4.close();
    }
  }
}
