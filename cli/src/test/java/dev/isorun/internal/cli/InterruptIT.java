package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.runner.support.Cancellation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a run, and of its forks, when the runner is stopped or its disk fills. */
class InterruptIT {
  @TempDir Path directory;

  private Isorun.Running startSleepers(String... more) {
    List<String> args = new ArrayList<>(List.of("-t", "SleepsTest", "-j", "3", "--events", "-"));
    args.addAll(List.of(more));
    Isorun.Running running =
        Isorun.in(directory).startOn("misbehaving", "run", args.toArray(String[]::new));
    // The quick test's event can be read while the others still run.
    Isorun.awaitThat(
        "the sleepers", () -> sleepers().size() == 4 && running.out().contains("\"passed\""));
    return running;
  }

  private List<Long> sleepers() {
    return Arrays.stream(directory.toFile().list())
        .filter(name -> name.endsWith(".pid"))
        .map(name -> Long.valueOf(name.replace(".pid", "")))
        .toList();
  }

  @Test
  void anInterruptWritesPartialResultsAndLeavesNoProcess() {
    Isorun.Running running = startSleepers("--json", "out.json");

    running.process().destroy();

    Ran ran = running.await().exitedWith(130);
    assertThat(sleepers()).noneMatch(Isorun::isAlive);
    JsonNode results = Ran.json(directory.resolve("out.json"));
    assertThat(results.at("/run/complete").asBoolean()).isFalse();
    assertThat(Ran.verdicts(results))
        .containsExactly(
            "SleepsTest#first notRun", "SleepsTest#quick passed", "SleepsTest#second notRun");
    assertThat(ran.out().lines()).allMatch(line -> line.startsWith("{") && line.endsWith("}"));
  }

  @Test
  void forksEndAfterTheRunnerIsKilledAndItsJournalCanBeReported() {
    Isorun.Running running = startSleepers();

    running.process().destroyForcibly();

    Isorun.awaitThat("the forks' end", () -> sleepers().stream().noneMatch(Isorun::isAlive));
    Isorun.in(directory).run("report", "--json", "out.json").exitedWith(0);
    assertThat(Ran.verdicts(Ran.json(directory.resolve("out.json"))))
        .containsExactly(
            "SleepsTest#first notRun", "SleepsTest#quick passed", "SleepsTest#second notRun");
  }

  @Test
  void withoutSessionsAWorkerStillEndsWithItsRunner() {
    // With no setsid on the PATH, the runner has only what ProcessHandle offers.
    Isorun.Running running =
        Isorun.in(directory)
            .env("PATH", directory.toString())
            .startOn(
                "misbehaving",
                "run",
                "-t",
                "SleepsTest#first",
                "-e",
                "PATH=" + System.getenv("PATH"));
    Isorun.awaitThat("the sleeper", () -> sleepers().size() == 2);
    ProcessHandle worker =
        running
            .process()
            .children()
            .filter(child -> sleepers().contains(child.pid()))
            .findFirst()
            .orElseThrow();
    List<ProcessHandle> grandchildren = worker.children().toList();

    running.process().destroyForcibly();

    Isorun.awaitThat("the worker's end", () -> !Isorun.isAlive(worker.pid()));
    assertThat(grandchildren).hasSize(1).allMatch(ProcessHandle::destroyForcibly);
  }

  /**
   * The time is up when the test says so. {@link VerdictsIT} has the timer that says it otherwise.
   */
  @Test
  void maxTimeEndsTheRunInGoodOrder() {
    Cancellation cancellation = new Cancellation();
    CompletableFuture.runAsync(
        () -> {
          Isorun.awaitThat("the sleeper", () -> sleepers().size() == 2);
          cancellation.cancel(Cancellation.Reason.TIME_LIMIT);
        });
    Ran ran =
        Isorun.in(directory)
            .runHere(
                cancellation,
                "run",
                "--class-path",
                Fixtures.classPath("misbehaving"),
                "-t",
                "SleepsTest#first",
                "--max-time",
                "1h");

    assertThat(ran.exitedWith(1).verdicts()).containsExactly("SleepsTest#first notRun");
    assertThat(ran.err()).contains("--max-time");
    assertThat(sleepers()).noneMatch(Isorun::isAlive);
  }

  @Test
  void twoRunsInOneProjectLeaveEachOtherAlone() {
    Isorun isorun = Isorun.in(directory);
    Isorun.Running first = isorun.startOn("kinds", "run", "-t", "StepsTest", "--json", "1.json");
    Isorun.Running second =
        isorun.startOn("kinds", "run", "-t", "FirstHeirTest", "--json", "2.json");

    first.await().exitedWith(0);
    Ran last = second.await().exitedWith(0);

    JsonNode steps = Ran.json(directory.resolve("1.json"));
    JsonNode heir = Ran.json(directory.resolve("2.json"));
    assertThat(Ran.verdicts(steps))
        .containsExactly("StepsTest#step1 passed", "StepsTest#step2 passed");
    assertThat(Ran.verdicts(heir))
        .containsExactly("FirstHeirTest#inherited passed", "FirstHeirTest$Part#nested passed");
    assertThat(last.results()).isIn(steps, heir);
  }

  @Test
  void aFullDiskEndsTheRunWithTheResultsSoFar() throws IOException {
    Files.createDirectory(directory.resolve("small"));
    String mount = "mount -t tmpfs -o size=4m none small && exec \"$@\"";
    List<String> command = List.of("unshare", "-rm", "sh", "-c", mount, "sh");
    List<String> trial = Stream.concat(command.stream(), Stream.of("true")).toList();
    assumeTrue(
        Isorun.in(directory).startCommand(trial).await().exitCode() == 0,
        "this user cannot mount a small disk in a namespace");
    Ran ran =
        Isorun.in(directory)
            .under(command.toArray(String[]::new))
            .on(
                "misbehaving",
                "run",
                "--state-dir",
                "small/state",
                "-t",
                "DiesTest#aPasses,FloodTest#prints*,SleepsTest#quick",
                "-j",
                "1",
                "--json",
                "out.json")
            .exitedWith(3);

    assertThat(ran.err()).contains("is full");
    assertThat(Ran.verdicts(Ran.json(directory.resolve("out.json"))))
        .containsExactly(
            "DiesTest#aPasses passed",
            "FloodTest#printsMoreThanALogKeeps notRun",
            "SleepsTest#quick notRun");
  }
}
