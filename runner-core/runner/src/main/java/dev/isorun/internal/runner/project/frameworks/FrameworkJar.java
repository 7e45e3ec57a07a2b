package dev.isorun.internal.runner.project.frameworks;

import dev.isorun.internal.runner.project.Version;
import java.nio.file.Path;

/** A jar that running tests may need, and a class by which it is known under any file name. */
enum FrameworkJar {
  COMMONS(
      "org.junit.platform", "junit-platform-commons", "org/junit/platform/commons/JUnitException"),
  ENGINE("org.junit.platform", "junit-platform-engine", "org/junit/platform/engine/TestEngine"),
  LAUNCHER("org.junit.platform", "junit-platform-launcher", "org/junit/platform/launcher/Launcher"),
  JUPITER_API("org.junit.jupiter", "junit-jupiter-api", "org/junit/jupiter/api/Test"),
  JUPITER_ENGINE(
      "org.junit.jupiter", "junit-jupiter-engine", "org/junit/jupiter/engine/JupiterTestEngine"),
  VINTAGE_ENGINE(
      "org.junit.vintage", "junit-vintage-engine", "org/junit/vintage/engine/VintageTestEngine"),

  OPENTEST4J("org.opentest4j", "opentest4j", "org/opentest4j/TestAbortedException"),
  JUNIT4("junit", "junit", "junit/framework/TestCase"),
  HAMCREST("org.hamcrest", "hamcrest-core", "org/hamcrest/SelfDescribing"),
  TESTNG("org.testng", "testng", "org/testng/TestNG"),
  JCOMMANDER("com.beust", "jcommander", "com/beust/jcommander/JCommander");

  /** The Platform for a project that has none: the last line that runs on Java 8. */
  static final Version OWN_PLATFORM = new Version("1.14.5");

  private final String group;
  private final String artifact;
  private final String marker;

  FrameworkJar(String group, String artifact, String marker) {
    this.group = group;
    this.artifact = artifact;
    this.marker = marker;
  }

  String group() {
    return group;
  }

  String artifact() {
    return artifact;
  }

  String marker() {
    return marker + ".class";
  }

  /** The release that goes with a Platform. For the rest, the one that isorun.jar carries. */
  Artifact releaseFor(Version platform) {
    return new Artifact(
        this,
        switch (this) {
          case COMMONS, ENGINE, LAUNCHER -> platform;
          case JUPITER_API, JUPITER_ENGINE, VINTAGE_ENGINE -> platform.junitOfPlatform();

          case OPENTEST4J -> new Version("1.3.0");
          case JUNIT4 -> new Version("4.13.2");
          case HAMCREST -> new Version("1.3");
          // The oldest that the worker takes, and so the nearest to what it replaces.
          case TESTNG -> new Version("6.14.3");
          case JCOMMANDER -> new Version("1.72");
        });
  }

  /** One release of a component. */
  record Artifact(FrameworkJar component, Version version) {
    String coordinates() {
      return String.join(":", component.group, component.artifact, version.text());
    }

    String fileName() {
      return component.artifact + "-" + version + ".jar";
    }

    Path in(Path repository) {
      return repository.resolve(
          Path.of(
              component.group.replace('.', '/'), component.artifact, version.text(), fileName()));
    }
  }
}
