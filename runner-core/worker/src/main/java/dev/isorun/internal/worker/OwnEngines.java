package dev.isorun.internal.worker;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.junit4.Junit4Engine;
import dev.isorun.internal.worker.testng.TestNgEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.core.LauncherConfig;

/** Registers the worker's own engines with the launcher, for the projects that need them. */
final class OwnEngines {
  private static final String VINTAGE = "org.junit.vintage.engine.VintageTestEngine";

  private OwnEngines() {}

  static boolean areNeeded(BuildSettings build) {
    return Platform.hasTestNg()
        || usesJunit4(build)
        || build.uses(BuildSettings.Provider.SUREFIRE_JUNIT3);
  }

  private static boolean usesJunit4(BuildSettings build) {
    return build.usesSurefireJunit4() || build.uses(BuildSettings.Provider.GRADLE_JUNIT4);
  }

  /** The engines on the class path, but for those that the build would never load. */
  static List<TestEngine> ofProject(BuildSettings build) {
    List<TestEngine> engines = new ArrayList<>();
    if (!build.bypassesPlatform()) {
      ServiceLoader.load(TestEngine.class).forEach(engines::add);
    } else if (Platform.has(VINTAGE.replace('.', '/') + ".class")
        && Platform.has("org/junit/rules/Stopwatch.class")) {
      try {
        engines.add(
            Class.forName(VINTAGE).asSubclass(TestEngine.class).getConstructor().newInstance());
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot create " + VINTAGE, e);
      }
    }
    return engines;
  }

  /** For such a build the runner sees to it that the Platform is 1.8 or later, which has these. */
  private static void withoutServices(LauncherConfig.Builder config) {
    config
        .enableTestExecutionListenerAutoRegistration(false)
        .enablePostDiscoveryFilterAutoRegistration(false)
        .enableLauncherSessionListenerAutoRegistration(false)
        .enableLauncherDiscoveryListenerAutoRegistration(false);
  }

  /** The project's engines and the worker's. The worker's TestNG engine replaces the project's. */
  static LauncherConfig config(BuildSettings build) {
    LauncherConfig.Builder config =
        LauncherConfig.builder().enableTestEngineAutoRegistration(false);
    if (build.bypassesPlatform()) {
      withoutServices(config);
    }
    for (TestEngine engine : ofProject(build)) {
      if (!engine.getId().equals(TestNgEngine.ID)) {
        config.addTestEngines(engine);
      }
    }
    if (Platform.hasTestNg()) {
      config.addTestEngines(new TestNgEngine(build));
    }
    boolean plainClasses = build.uses(BuildSettings.Provider.SUREFIRE_JUNIT3);
    if ((plainClasses || usesJunit4(build)) && Platform.has("org/junit/runner/Runner.class")) {
      config.addTestEngines(new Junit4Engine(plainClasses && !usesJunit4(build)));
    }
    return config.build();
  }
}
