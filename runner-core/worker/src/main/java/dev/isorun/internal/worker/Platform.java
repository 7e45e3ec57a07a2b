package dev.isorun.internal.worker;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The project's JUnit Platform, whatever its version, with one session for the whole fork. */
final class Platform {
  static final String JUPITER = "junit-jupiter";
  static final String PARALLEL = "junit.jupiter.execution.parallel.enabled";

  final Launcher launcher;
  private final @Nullable AutoCloseable session;
  private final Map<String, String> parameters;

  Platform(Message setup) {
    this.parameters = setup.pairs("parameter");
    if (has("org/junit/platform/launcher/LauncherSession.class")) {
      LauncherSession opened =
          has("org/junit/platform/launcher/jfr/JfrUtils.class")
              ? WithoutFlightRecorder.openSession()
              : LauncherFactory.openSession();
      this.session = opened;
      this.launcher = opened.getLauncher();
    } else {
      this.session = null;
      this.launcher = LauncherFactory.create();
    }
  }

  private static boolean has(String resource) {
    return Launcher.class.getResource("/" + resource) != null;
  }

  LauncherDiscoveryRequestBuilder request() {
    return LauncherDiscoveryRequestBuilder.request()
        .configurationParameters(parameters)
        .configurationParameter(TestApi.FORKED, "true");
  }

  void close() throws Exception {
    if (session != null) {
      session.close();
    }
  }
}
