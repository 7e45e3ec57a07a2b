package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The native libraries and programs that some tests need, and the C stand-ins. */
final class Natives {
  private Natives() {}

  /** As {@link #need}, for what scripts/setup takes from conda-forge if it has micromamba. */
  static void needFromCondaForge(boolean present, String what) {
    String reason =
        "needs " + what + ": run scripts/setup, with micromamba on the PATH, and then scripts/test";
    if (System.getenv("CI") != null && ExternalCommand.find("micromamba").isPresent()) {
      assertThat(present).as(reason).isTrue();
    }
    assumeTrue(present, reason);
  }

  /** Skips a test that lacks a package, except in CI, where that is a failure. */
  static void need(boolean present, String debianPackage) {
    String reason = "needs: apt-get install " + debianPackage;
    if (System.getenv("CI") != null) {
      assertThat(present).as(reason).isTrue();
    }
    assumeTrue(present, reason);
  }

  static Path program(String name, String debianPackage) {
    Optional<Path> found = ExternalCommand.find(name);
    need(found.isPresent(), debianPackage);
    return found.orElseThrow();
  }

  static Path library(String file, String debianPackage) {
    Optional<Path> found =
        Stream.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib", "local/lib")
            .map(directory -> Path.of("/usr", directory, file))
            .filter(Files::exists)
            .findFirst();
    need(found.isPresent(), debianPackage);
    return found.orElseThrow();
  }

  /** Compiles one of fixtures/native-standins into {@code directory}. */
  static Path standIn(Path directory, String name, String... macros) {
    Path library = directory.resolve("lib" + name + ".so");
    List<String> command = new ArrayList<>(List.of(program("cc", "gcc").toString()));
    command.addAll(List.of("-shared", "-fPIC", "-pthread", "-o", library.toString()));
    command.add(Isorun.ROOT.resolve("fixtures/native-standins/" + name + ".c").toString());
    Arrays.stream(macros).forEach(macro -> command.add("-D" + macro));
    Isorun.in(directory).startCommand(command).await().exitedWith(0);
    return library;
  }
}
