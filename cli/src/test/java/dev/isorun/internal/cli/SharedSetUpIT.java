package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.CloningFixture.log;
import static dev.isorun.internal.cli.CloningFixture.printed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A set-up runs once, and every test gets an untouched copy of what it made. */
class SharedSetUpIT {
  /** Each test fails if its context is there before Spring itself would have loaded it. */
  private static final String TELL_AN_EARLY_CONTEXT =
      """
      import org.junit.jupiter.api.*;
      import org.springframework.test.context.TestExecutionListeners;
      import org.springframework.test.context.event.annotation.BeforeTestClass;
      import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

      class Early {
        static boolean made, told;
        Early() { made = true; }
        @BeforeTestClass public void beforeClass() { told = true; }
      }

      @SpringJUnitConfig(Early.class)
      class EarlyEventTest {
        @Test void first() { Assertions.assertTrue(Early.made && !Early.told); }
        @Test void second() { first(); }
      }

      @SpringJUnitConfig(Early.class)
      @TestExecutionListeners(listeners = {}, inheritListeners = false)
      class EarlyUnusedTest {
        @Test void first() { Assertions.assertFalse(Early.made); }
        @Test void second() { first(); }
      }
      """;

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
        .contains("SharedSocketTest is not shared, because it holds a connection")
        .doesNotContainPattern("SharedStateTest .*one at a time");
    CloningFixture.awaitEndOfTemplates(ran);
  }

  @Test
  void anApplicationIsCopiedOrElseStartsOnceForItsClass() {
    Ran ran = CloningFixture.run(Isorun.in(directory), directory, "-t", "App*", "--retries", "1");

    assertThat(ran.exitedWith(0).verdicts())
        .hasSize(22)
        .filteredOn(verdict -> !verdict.endsWith(" passed"))
        .containsExactly("AppFileTest#failsOnce flaky");
    assertThat(startsAndForks(ran))
        .containsExactly(
            // Its first start is abandoned, since looking at it has given its thread time.
            "AppBusyTest 2 1",
            // The class, its nested class, and the retry.
            "AppFileTest 3 3",
            "AppInstanceTest 1 2",
            "AppOrderTest 1 2",
            "AppPortTest 1 2",
            "AppQueueTest 2 1",
            "AppSeedTest 1 1",
            "AppTemporaryTest 1 2",
            "AppTimerTest 1 1");
    assertThat(printed(ran, "shut down")).hasSize(2);
    assertThat(printed(ran, "unique=")).hasSize(4).doesNotHaveDuplicates();
    assertThat(ran.err())
        .containsPattern("each class \\(AppBusyTest\\), .* still at work in \\S*AppBusyTest.load")
        .containsPattern("each class \\(AppFileTest\\), .* it writes \\S*schema")
        .containsPattern("each class \\(AppSeedTest\\), .* it keeps a java.util.SplittableRandom")
        .containsPattern("each class \\(AppQueueTest, AppTimerTest\\), .* it has a timer")
        .containsPattern("AppPortTest is a template .* one at a time since they all use its port");
  }

  /** For each class, how often its application has started, and how many forks ran its tests. */
  private List<String> startsAndForks(Ran ran) {
    List<String> starts = log(directory);
    List<JsonNode> forks = ran.results().get("forks").findValues("order");
    return starts.stream()
        .distinct()
        .sorted()
        .map(
            name ->
                "%s %d %d"
                    .formatted(
                        name,
                        Collections.frequency(starts, name),
                        forks.stream().filter(tests -> tests.toString().contains(name)).count()))
        .toList();
  }

  @Test
  void aSetUpThatTurnsOutSlowIsSharedUnasked() {
    Ran ran = CloningFixture.run(Isorun.in(directory), directory, "-t", "SlowSetUpTest");

    assertThat(ran.exitedWith(0).distinctPids()).isEqualTo(3);
    assertThat(ran.err()).contains("SlowSetUpTest is a template for 2 forks");
  }

  @Test
  void aSetUpThatMovesAFileAwayRunsForEachTest() throws IOException {
    Files.createFile(directory.resolve("settings"));

    Ran ran =
        CloningFixture.run(
            Isorun.in(directory), directory, "-t", "MovesAsideTest", "--share-setup");

    assertThat(ran.exitedWith(0).err())
        .containsPattern("is not shared, because it (deletes|writes) .*settings");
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
  void testsThatDirtyASpringContextEachGetACopyOfIt() throws IOException {
    Path shop = Fixtures.copy("spring-shop", directory);
    Files.writeString(shop.resolve("src/test/java/Early.java"), TELL_AN_EARLY_CONTEXT);
    Ran ran =
        Isorun.in(shop).run("run", "-v", "-j", "2", "-t", "Dirty*", "-t", "Early*").exitedWith(0);

    assertThat(ran.verdicts()).hasSize(10);
    assertThat(printed(ran, "uuid=")).hasSize(4).doesNotHaveDuplicates();
    assertThat(ran.err())
        .containsPattern(
            "application of \\S+Dirty(Again|State)Test is a template for 4 forks \\(pid \\d+, \\d+ MB\\)\n")
        .contains("DirtyOrderTest is a template for 2 forks", "EarlyEventTest is a template");
    // Each test is shown the one start of its context.
    List<String> started =
        printed(ran, "").stream().filter(line -> line.contains("Started Dirty")).toList();
    assertThat(started).hasSize(4).containsOnly(started.get(0));
  }
}
