package dev.isorun.internal.worker;

import dev.isorun.internal.worker.touch.SettingWatch;
import java.util.Collection;
import java.util.Collections;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.LauncherDiscoveryListener;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * The default launcher configuration, less the Flight Recorder listeners of JUnit 6, which cost
 * every fork about 80 ms.
 *
 * <p>JUnit leaves them out while a GraalVM property is set. Other libraries read that property too,
 * so it is set only between two of the factory's questions to this class, where no service loads.
 */
final class WithoutFlightRecorder implements LauncherConfig {
  private static final String NATIVE_IMAGE = "org.graalvm.nativeimage.imagecode";

  private WithoutFlightRecorder() {}

  static LauncherSession openSession() {
    boolean recording = System.getProperty("jdk.jfr.repository") != null;
    if (recording || System.getProperty(NATIVE_IMAGE) != null) {
      return LauncherFactory.openSession();
    }
    try {
      return LauncherFactory.openSession(new WithoutFlightRecorder());
    } finally {
      SettingWatch.setUnnoticed(NATIVE_IMAGE, null);
    }
  }

  private static boolean beforeServicesLoad() {
    SettingWatch.setUnnoticed(NATIVE_IMAGE, null);
    return true;
  }

  @Override
  public Collection<PostDiscoveryFilter> getAdditionalPostDiscoveryFilters() {
    SettingWatch.setUnnoticed(NATIVE_IMAGE, "isorun");
    return Collections.emptyList();
  }

  @Override
  public boolean isTestEngineAutoRegistrationEnabled() {
    return beforeServicesLoad();
  }

  @Override
  public boolean isLauncherSessionListenerAutoRegistrationEnabled() {
    return beforeServicesLoad();
  }

  @Override
  public boolean isLauncherDiscoveryListenerAutoRegistrationEnabled() {
    return beforeServicesLoad();
  }

  @Override
  public boolean isTestExecutionListenerAutoRegistrationEnabled() {
    return beforeServicesLoad();
  }

  @Override
  public boolean isPostDiscoveryFilterAutoRegistrationEnabled() {
    return beforeServicesLoad();
  }

  @Override
  public Collection<TestEngine> getAdditionalTestEngines() {
    return Collections.emptyList();
  }

  @Override
  public Collection<LauncherSessionListener> getAdditionalLauncherSessionListeners() {
    return Collections.emptyList();
  }

  @Override
  public Collection<LauncherDiscoveryListener> getAdditionalLauncherDiscoveryListeners() {
    return Collections.emptyList();
  }

  @Override
  public Collection<TestExecutionListener> getAdditionalTestExecutionListeners() {
    return Collections.emptyList();
  }
}
