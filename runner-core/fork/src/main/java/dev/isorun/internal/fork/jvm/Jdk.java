package dev.isorun.internal.fork.jvm;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.worker.support.InstalledJdks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A Java installation that forks can run on.
 *
 * @param feature the major version: 8, 17, 25
 * @param version the full version, as its {@code release} file or {@code java -version} gives it
 */
public record Jdk(Path home, int feature, String version) {
  private static final String JAVA = OperatingSystem.CURRENT.program("java");

  /** The JDK that runs this code. */
  public static Jdk current() {
    return new Jdk(
        Path.of(System.getProperty("java.home")),
        Runtime.version().feature(),
        System.getProperty("java.version"));
  }

  /**
   * The JDK that the user's shell selects. It runs isorun too, unless it is too old for that and
   * the launch script has found another.
   */
  public static Jdk ofUser() {
    return OfUser.JDK;
  }

  private static final class OfUser {
    static final Jdk JDK =
        Optional.ofNullable(System.getProperty("isorun.userJava"))
            .map(Path::of)
            .map(Jdk::at)
            .orElseGet(Jdk::current);
  }

  /** The JDK with this home directory or {@code java} executable. */
  public static Jdk at(Path location) {
    try {
      Path real = location.toRealPath();
      Path home = Files.isDirectory(real) ? real : real.resolve("../..").normalize();
      if (Files.isExecutable(home.resolve("bin").resolve(JAVA))) {
        return describe(home);
      }
    } catch (IOException e) {
      // Reported below, like any other place that holds no JDK.
    }
    throw new UsageException(location + " is not a JDK: name the directory that holds bin/" + JAVA);
  }

  private static Jdk describe(Path home) {
    try {
      String version = InstalledJdks.versionOf(home.toFile());
      return new Jdk(home, InstalledJdks.featureOf(version), version);
    } catch (IOException e) {
      throw new SetupException(String.valueOf(e.getMessage()));
    }
  }

  /** False for OpenJ9, the one other JVM in common use. */
  public boolean isHotSpot() {
    return !Files.exists(home.resolve("lib/default"))
        && !Files.exists(home.resolve("jre/lib/amd64/default"));
  }

  public Path java() {
    return home.resolve("bin").resolve(JAVA);
  }
}
