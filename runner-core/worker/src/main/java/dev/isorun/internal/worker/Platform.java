package dev.isorun.internal.worker;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.protocol.Message;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The project's JUnit Platform, whatever its version, with one session for the whole fork. */
final class Platform {
  static final String JUPITER = "junit-jupiter";
  static final String PARALLEL = "junit.jupiter.execution.parallel.enabled";

  final Launcher launcher;
  final BuildSettings build;
  final Companions companions;
  private final @Nullable AutoCloseable session;
  private final Map<String, String> parameters;

  Platform(Message setup, EventLog events) {
    this.parameters = setup.pairs("parameter");
    this.build = new BuildSettings(parameters);
    this.companions = new Companions(setup, build, events);
    boolean ownEngines = OwnEngines.areNeeded(build);
    if (has("org/junit/platform/launcher/LauncherSession.class")) {
      LauncherSession opened =
          ownEngines
              ? LauncherFactory.openSession(OwnEngines.config(build))
              : has("org/junit/platform/launcher/jfr/JfrUtils.class")
                  ? WithoutFlightRecorder.openSession()
                  : LauncherFactory.openSession();
      this.session = opened;
      this.launcher = opened.getLauncher();
    } else {
      this.session = null;
      this.launcher =
          ownEngines ? LauncherFactory.create(OwnEngines.config(build)) : LauncherFactory.create();
    }
  }

  static boolean hasTestNg() {
    return has("org/testng/TestNG.class");
  }

  /** The parameters that engines see: the build's, system properties and the project's file. */
  static ConfigurationParameters configuration(Message setup) {
    return LauncherDiscoveryRequestBuilder.request()
        .configurationParameters(setup.pairs("parameter"))
        .build()
        .getConfigurationParameters();
  }

  static boolean has(String resource) {
    return ClassLoader.getSystemResource(resource) != null;
  }

  LauncherDiscoveryRequestBuilder request() {
    return LauncherDiscoveryRequestBuilder.request()
        .configurationParameters(parameters)
        .configurationParameter(TestApi.FORKED, "true");
  }

  void close() throws Exception {
    companions.close();
    if (session != null) {
      session.close();
    }
  }
}
