package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Runs fixtures/ranks, and holds what has to be true of it on every launcher. */
final class RankSuite {
  static final Path FIXTURE = Isorun.ROOT.resolve("fixtures/ranks");
  static final String FAILED = "rank 2 failed first: expected: not equal but was: <2>";
  static final String CRASHED = "rank 1 crashed first: the JVM ended with exit code 7";
  static final String HUNG =
      "timed out after 5s; rank 3 never reached the barrier that ranks 0, 1, 2 waited in";

  private RankSuite() {}

  /** {@code line} is a command and its options, with spaces between them. */
  static Ran run(Isorun isorun, String line) {
    return isorun.run(words(line));
  }

  private static String[] words(String line) {
    return Stream.concat(
            Stream.of(line.split(" +")),
            Stream.of("--class-path", Fixtures.classPathWithApi("ranks")))
        .toArray(String[]::new);
  }

  /** One field of each rank. */
  static List<String> ofRanks(JsonNode test, String field) {
    List<String> values = new ArrayList<>();
    test.get("ranks").forEach(rank -> values.add(rank.get(field).asText()));
    return values;
  }

  /** The status, and the message if there is one. */
  static String verdict(JsonNode test) {
    return (test.get("status").asText() + " " + test.get("message").asText("")).strip();
  }

  static void assertFourRanks(Ran ran) {
    JsonNode passes = ran.test("FourRanksTest#passes(Rank)");
    assertThat(verdict(passes)).isEqualTo("passed");
    assertThat(ofRanks(passes, "stdout"))
        .containsExactly(
            "hello from 0 of 4\n",
            "hello from 1 of 4\n",
            "hello from 2 of 4\n",
            "hello from 3 of 4\n");
    assertThat(passes.get("warnings").toString())
        .containsPattern("rank 0: left a process running, now ended: \\S*sleep 600");

    JsonNode fails = ran.test("FourRanksTest#fails(Rank)");
    assertThat(verdict(fails)).isEqualTo("failed " + FAILED);
    assertThat(ofRanks(fails, "status")).containsExactly("skipped", "skipped", "failed", "skipped");
    assertThat(ofRanks(fails, "message").get(0)).startsWith("released: rank 2 failed first");
    assertThat(ofRanks(fails, "stdout").get(2)).isEqualTo("closed the second\nclosed the first\n");

    JsonNode crashes = ran.test("FourRanksTest#crashes(Rank)");
    assertThat(verdict(crashes)).startsWith("crashed " + CRASHED);
    assertThat(ofRanks(crashes, "status"))
        .containsExactly("skipped", "crashed", "skipped", "skipped");
    assertThat(crashes.at("/ranks/1/exitCode").asInt()).isEqualTo(7);

    JsonNode hangs = ran.test("FourRanksTest#hangs(Rank)");
    assertThat(verdict(hangs)).isEqualTo("timedOut " + HUNG);
    assertThat(ofRanks(hangs, "stackTrace"))
        .hasSize(4)
        .allMatch(stack -> stack.contains("FourRanksTest.hangs"));
    assertThat(ran.out())
        .containsSubsequence(
            "--- ranks 0, 1, 2 ---", "waits in Rank.barrier", "--- rank 3 ---", "Thread.sleep");

    assertFourRanksAreGone(ran.directory());
  }

  /** Four JVMs for each of four tests, and the process that one of them started. */
  static void assertFourRanksAreGone(Path directory) {
    assertThat(pids(directory)).hasSize(17).noneMatch(Isorun::isAlive);
    assertThat(launchersIn(directory)).isEmpty();
  }

  /** Builds a real MPI program, and makes the programs {@code sum} and {@code dies} of it. */
  static void addMpiPrograms(Path directory, String mpi) throws IOException {
    String compiler = Natives.program("mpicc." + mpi, "lib" + mpi + "-dev").toString();
    Isorun.in(directory)
        .startCommand(List.of(compiler, "-o", "sum", FIXTURE.resolve("sum.c").toString()))
        .await()
        .exitedWith(0);
    Files.writeString(
        directory.resolve("isorun.toml"),
        """
        [[program]]
        name = "sum"
        command = ["./sum"]
        ranks = 2

        [[program]]
        name = "dies"
        command = ["./sum", "die"]
        ranks = 2
        """);
  }

  static void assertMpiPrograms(Ran ran) {
    assertThat(verdict(ran.test("sum"))).isEqualTo("passed");
    assertThat(ofRanks(ran.test("sum"), "stdout")).containsExactly("0/2 sum=1", "1/2 sum=1");
    assertThat(ofRanks(ran.test("sum"), "pid")).doesNotHaveDuplicates();
    assertThat(ran.test("dies").get("status").asText()).isEqualTo("failed");
    assertThat(verdict(ran.test("dies").at("/ranks/1"))).isEqualTo("failed exit code 9");
  }

  /** Starts a command that runs {@code WaitsTest} as a terminal would, and lets it get going. */
  static Isorun.Running startWaiting(Isorun isorun, String line) {
    Isorun.Running running =
        isorun.under("setsid", "env", "--default-signal=INT").start(words(line));
    Isorun.awaitThat(
        "the ranks", () -> pids(running.directory()).size() == 4 || !running.process().isAlive());
    return running;
  }

  /** Signals the whole process group, as a terminal does. */
  static Ran pressCtrlC(Isorun.Running running) {
    Isorun.in(running.directory())
        .startCommand(List.of("sh", "-c", "kill -INT -" + running.process().pid()))
        .await();
    Ran ran = running.await().exitedWith(130);
    assertThat(pids(ran.directory())).hasSize(4).noneMatch(Isorun::isAlive);
    assertThat(launchersIn(ran.directory())).isEmpty();
    return ran;
  }

  static List<Long> pids(Path directory) {
    String[] names = directory.resolve("pids").toFile().list();
    return names == null ? List.of() : Arrays.stream(names).map(Long::valueOf).toList();
  }

  /** Launchers and their shims name the run's directory. */
  static List<String> launchersIn(Path directory) {
    return ProcessHandle.allProcesses()
        .flatMap(process -> process.info().commandLine().stream())
        .filter(line -> line.contains("isorun-rank " + directory + "/"))
        .toList();
  }
}
