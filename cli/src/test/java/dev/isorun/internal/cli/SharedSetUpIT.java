package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.CloningFixture.log;
import static dev.isorun.internal.cli.CloningFixture.printed;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A set-up runs once, and every test gets an untouched copy of what it made. */
class SharedSetUpIT {
  @TempDir Path directory;

  @Test
  void aClassIsSetUpOnceWhereThatCanBeCopied() {
    Ran ran = CloningFixture.runWithTestNg(Isorun.in(directory), "-t", "Shared*", "--share-setup");

    assertThat(ran.exitedWith(1).verdicts())
        .hasSize(18)
        .filteredOn(verdict -> !verdict.endsWith(" passed"))
        .containsExactly(
            "SharedFailureTest#first failed",
            "SharedFailureTest#second failed",
            "SharedStateTest#fails failed",
            "SharedTestNgTest#thirdFails failed");
    assertThat(ran.distinctPids()).isEqualTo(17);
    assertThat(
            log(directory).stream()
                .collect(Collectors.groupingBy(line -> line, Collectors.counting())))
        .isEqualTo(
            Map.of(
                "SharedStateTest set up",
                1L,
                "SharedStateTest torn down",
                4L,
                "SharedJUnit4Test set up",
                1L,
                "SharedJUnit4Test torn down",
                3L,
                "SharedTestNgTest set up",
                1L,
                "SharedTestNgTest set up more",
                1L,
                "SharedTestNgTest torn down after 1",
                2L,
                "SharedTestNgTest torn down after 2",
                1L,
                "SharedFilesTest set up",
                1L,
                "SharedSocketTest set up",
                2L));
    assertThat(printed(ran, "from the set-up")).hasSize(4);
    assertThat(printed(ran, "about to fail")).hasSize(2);
    assertThat(printed(ran, "unique=")).hasSize(4 * 9).doesNotHaveDuplicates();
    assertThat(ran.err())
        .containsOnlyOnce("is not shared")
        .contains("SharedSocketTest is not shared, because it holds a socket")
        .doesNotContainPattern("SharedStateTest .*one at a time");
    CloningFixture.awaitEndOfTemplates(ran);
  }

  @Test
  void aSetUpThatMovesAFileAwayRunsForEachTest() throws IOException {
    Files.createFile(directory.resolve("settings"));

    Ran ran =
        CloningFixture.run(
            Isorun.in(directory), directory, "-t", "MovesAsideTest", "--share-setup");

    assertThat(ran.exitedWith(0).err())
        .containsPattern("is not shared, because it deletes .*settings");
  }

  @Test
  void theCommandLineCanTurnSharingOff() throws IOException {
    Files.writeString(directory.resolve("isorun.toml"), "share-setup = true\n");

    CloningFixture.run(
            Isorun.in(directory), directory, "-t", "SharedJUnit4Test", "--no-share-setup")
        .exitedWith(0);

    assertThat(log(directory)).filteredOn("SharedJUnit4Test set up"::equals).hasSize(3);
  }

  @Test
  void testsThatDirtyASpringContextEachGetACopyOfIt() {
    Ran ran =
        Isorun.in(Fixtures.copy("spring-shop", directory))
            .run("run", "-v", "-j", "2", "-t", "Dirty*")
            .exitedWith(0);

    assertThat(ran.verdicts()).hasSize(6);
    assertThat(printed(ran, "uuid=")).hasSize(4).doesNotHaveDuplicates();
    assertThat(ran.err())
        .containsPattern(
            "Spring context of \\S+Dirty(Again|State)Test is a template for 4 forks \\(pid \\d+, \\d+ MB\\)\n")
        .contains("DirtyOrderTest is a template for 2 forks");
    // Each test is shown the one start of its context.
    List<String> started =
        printed(ran, "").stream().filter(line -> line.contains("Started Dirty")).toList();
    assertThat(started).hasSize(4).containsOnly(started.get(0));
  }
}
