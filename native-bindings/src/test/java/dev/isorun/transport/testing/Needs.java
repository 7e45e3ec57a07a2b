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

  public static void program(String name, String debianPackage) {
    installed(
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(directory -> Files.isExecutable(Path.of(directory, name))),
        debianPackage);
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
