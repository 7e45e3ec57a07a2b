package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.transport.fabric.Libfabric;
import dev.isorun.transport.TransportException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Skips a test that lacks a library, except in CI, where that is a failure. */
public final class Needs {
  private Needs() {}

  public static void installed(boolean present, String debianPackage) {
    String reason = "needs: apt-get install " + debianPackage;
    if (System.getenv("CI") != null) {
      assertThat(present).as(reason).isTrue();
    }
    assumeTrue(present, reason);
  }

  /** As {@link #installed}, for what scripts/setup takes from conda-forge if it has micromamba. */
  public static void fromCondaForge(boolean present, String what) {
    String reason =
        "needs " + what + ": run scripts/setup, with micromamba on the PATH, and then scripts/test";
    if (System.getenv("CI") != null && isOnPath("micromamba")) {
      assertThat(present).as(reason).isTrue();
    }
    assumeTrue(present, reason);
  }

  public static void program(String name, String debianPackage) {
    installed(isOnPath(name), debianPackage);
  }

  private static boolean isOnPath(String name) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, name)));
  }

  public static void libfabric() {
    boolean present = true;
    try {
      new Libfabric();
    } catch (TransportException missing) {
      present = false;
    }
    installed(present, "libfabric1");
  }
}
