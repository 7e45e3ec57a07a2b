package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.CloningFixture.log;
import static dev.isorun.internal.cli.CloningFixture.printed;
import static dev.isorun.internal.cli.CloningFixture.starts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A sample of {@link CloningIT} and {@link SharedSetUpIT}, which run on the build's own JDK, for
 * each other JDK for which cloning is promised. It has what depends on a JDK's internals: a clone's
 * identity, a template with Mockito's agent, and a frozen set-up.
 */
class CloningOnEachJdkIT {
  @TempDir Path directory;

  static IntStream releases() {
    return IntStream.of(8, 11, 17, 21, 25).filter(release -> release != Jdk.current().feature());
  }

  /** From the homes that ISORUN_TEST_JDKS lists. */
  static Jdk find(int release) {
    Optional<Jdk> found =
        Stream.of(System.getenv().getOrDefault("ISORUN_TEST_JDKS", "").split(File.pathSeparator))
            .filter(home -> !home.isEmpty())
            .map(home -> Jdk.at(Path.of(home)))
            .filter(jdk -> jdk.feature() == release)
            .findFirst();
    Natives.needFromCondaForge(found.isPresent(), "JDK " + release + " in ISORUN_TEST_JDKS");
    return found.orElseThrow();
  }

  @Test
  void anUnknownJdkIsClonedAfterATrial() throws IOException {
    Path home = directory.resolve("jdk");
    Files.createSymbolicLink(
        Files.createDirectories(home.resolve("bin")).resolve("java"), Jdk.current().java());
    Files.writeString(home.resolve("release"), "JAVA_VERSION=\"18\"\n");
    Ran ran =
        CloningFixture.run(
            Isorun.in(directory),
            directory,
            "--java",
            home.toString(),
            "--start",
            "clone",
            "-t",
            "IdentityTest#hasItsOwnPid");

    assertThat(ran.exitedWith(0).err()).contains("JDK 18 has been tried");
    assertThat(starts(ran)).containsExactly("clone");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void clonesAreProcessesOfTheirOwnAndShareASetUp(int release) throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"), "[[override]]\ntest = 'Shared*'\nshare-setup = true\n");
    Ran ran =
        CloningFixture.run(
            Isorun.in(directory).env("REMOVED", "inherited"),
            directory,
            "--java",
            find(release).home().toString(),
            "--start",
            "clone",
            "--unset-env",
            "REMOVED",
            "-t",
            "IdentityTest,MocksTest#mocks*+inherits*+hasItsOwnRandomNumbers,SharedStateTest,AppPortTest");

    assertThat(ran.exitedWith(1).verdicts())
        .hasSize(15)
        .filteredOn(verdict -> !verdict.endsWith(" passed"))
        .containsExactly("SharedStateTest#fails failed");
    assertThat(starts(ran)).containsOnly("clone");
    assertThat(ran.distinctPids()).isEqualTo(15);
    assertThat(printed(ran, "unique=")).hasSize(10 + 7 + 4 * 9).doesNotHaveDuplicates();
    assertThat(printed(ran, "hook ran")).hasSize(1);
    assertThat(log(directory)).containsOnlyOnce("SharedStateTest set up", "AppPortTest");
    assertThat(ran.err()).contains("a template for Mockito");
    CloningFixture.awaitEndOfTemplates(ran);
  }
}
