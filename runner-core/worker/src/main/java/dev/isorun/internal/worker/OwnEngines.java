package dev.isorun.internal.worker;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.junit4.Junit4Engine;
import dev.isorun.internal.worker.testng.TestNgEngine;
import java.util.ServiceLoader;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.core.LauncherConfig;

/** Registers the worker's own engines with the launcher, for the projects that need them. */
final class OwnEngines {
  private OwnEngines() {}

  static boolean areNeeded(BuildSettings build) {
    return Platform.hasTestNg()
        || usesJunit4(build)
        || build.uses(BuildSettings.Provider.SUREFIRE_JUNIT3);
  }

  private static boolean usesJunit4(BuildSettings build) {
    return build.uses(BuildSettings.Provider.SUREFIRE_JUNIT4)
        || build.uses(BuildSettings.Provider.SUREFIRE_JUNIT_CORE)
        || build.uses(BuildSettings.Provider.GRADLE_JUNIT4);
  }

  /** The project's engines and the worker's. The worker's TestNG engine replaces the project's. */
  static LauncherConfig config(BuildSettings build) {
    LauncherConfig.Builder config =
        LauncherConfig.builder().enableTestEngineAutoRegistration(false);
    for (TestEngine engine : ServiceLoader.load(TestEngine.class)) {
      if (!engine.getId().equals(TestNgEngine.ID)) {
        config.addTestEngines(engine);
      }
    }
    if (Platform.hasTestNg()) {
      config.addTestEngines(new TestNgEngine(build));
    }
    boolean plainClasses = build.uses(BuildSettings.Provider.SUREFIRE_JUNIT3);
    if ((plainClasses || usesJunit4(build)) && Platform.has("org/junit/runner/Runner.class")) {
      config.addTestEngines(Junit4Engine.create(plainClasses && !usesJunit4(build)));
    }
    return config.build();
  }
}
