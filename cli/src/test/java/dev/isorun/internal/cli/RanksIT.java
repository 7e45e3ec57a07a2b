package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.RankSuite.ofRanks;
import static dev.isorun.internal.cli.RankSuite.verdict;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks on this machine, with nothing installed. */
class RanksIT {
  @TempDir Path directory;

  private Ran isorun(String line) {
    return RankSuite.run(Isorun.in(directory), line);
  }

  @Test
  void fourRanksRunAloneWhereThereAreTwoJobs() {
    Ran ran = isorun("run -t FourRanksTest -j 2").exitedWith(1);

    RankSuite.assertFourRanks(ran);
    long freeAt = 0;
    for (JsonNode fork : ran.results().get("forks")) {
      assertThat(fork.get("startMs").asLong()).isGreaterThanOrEqualTo(freeAt);
      freeAt = fork.get("startMs").asLong() + fork.get("durationMs").asLong();
    }
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Isorun.read(Isorun.ROOT.resolve("docs/results.schema.json")))
                .validate(ran.results().toString(), InputFormat.JSON))
        .isEmpty();
  }

  @Test
  void plainMavenGivesTheSameVerdicts() {
    Path project = Fixtures.copy("ranks", directory);

    Ran ran =
        Isorun.in(project)
            .startCommand(
                List.of(
                    "mvn",
                    "-B",
                    "test",
                    "-Dtest=FourRanksTest",
                    "-DargLine=-XX:TieredStopAtLevel=1",
                    "-Disorun.root=" + Isorun.ROOT))
            .await()
            .exitedWith(1);

    assertThat(ran.out())
        .contains("Tests run: 4, Failures: 3, Errors: 0, Skipped: 0", "hello from 3 of 4")
        .containsPattern("fails.* " + RankSuite.FAILED)
        .containsPattern("crashes.* " + RankSuite.CRASHED)
        .containsPattern("hangs.* " + RankSuite.HUNG);
    RankSuite.assertFourRanksAreGone(project);
  }

  @Test
  void ranksAreReleasedAndUnmetNeedsSkip() throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"),
        """
        ranks = 3

        [[program]]
        name = "ring"
        main = "example.Ring"
        args = ["1"]
        ranks = 2

        [[program]]
        name = "shell"
        command = ["sh", "-c", "printf '%s' \\"$ISORUN_RANK/$ISORUN_SIZE ${isorun.rank+80}\\""]
        ranks = 3
        """);

    Ran ran =
        RankSuite.run(
                Isorun.in(directory).env("CUDA_VISIBLE_DEVICES", "5"),
                "run -t ReleaseTest,NeedsTest,ring,shell --exclude NeedsTest#oneNode -j 4")
            .exitedWith(1);

    assertThat(ran.tests().entrySet().stream().map(e -> e.getKey() + " " + verdict(e.getValue())))
        .containsExactly(
            "NeedsTest#configs@pair passed",
            "NeedsTest#fourOrMore(Rank) skipped needs at least 4 ranks, and has 3",
            "NeedsTest#gpuEach(Rank) skipped needs 2 GPUs, and has 1",
            "NeedsTest#mpi(Rank) skipped needs an MPI launcher: use --launcher mpi, or --launcher slurm with --launcher-arg=--mpi=pmix or pmi2",
            "NeedsTest#powerOfTwo(Rank) skipped needs a power of two of ranks, and has 3",
            "NeedsTest#twoNodes(Rank) skipped needs at least 2 nodes, and has 1",
            "ReleaseTest#failsOneInvocation(int,Rank)[1] failed rank 1 failed first: expected: not equal but was: <1>",
            "ReleaseTest#failsOneInvocation(int,Rank)[2] passed",
            "ReleaseTest#hasAGuardThatThrows(Rank) failed rank 1 failed first: java.io.IOException: cannot close",
            "ReleaseTest#leavesAPeerInAWaitOfItsOwn(Rank) failed rank 1 failed first: expected: <0> but was: <1>",
            "ReleaseTest#skips(Rank) skipped rank 1 skipped first: Assumption failed: no device here",
            "ring failed rank 1 failed first: exit code 5",
            "shell passed");
    assertThat(ofRanks(ran.test("NeedsTest#configs@pair"), "stdout"))
        .containsExactly("[server, client]", "[server, client]");
    assertThat(ofRanks(ran.test("ReleaseTest#hasAGuardThatThrows(Rank)"), "stdout"))
        .containsExactly("closed all the same\n", "closed all the same\n");
    assertThat(verdict(ran.test("ReleaseTest#leavesAPeerInAWaitOfItsOwn(Rank)").at("/ranks/0")))
        .isEqualTo("skipped released: rank 1 failed first, so this one was ended");
    assertThat(ofRanks(ran.test("ring"), "status")).containsExactly("skipped", "failed");
    assertThat(ofRanks(ran.test("ring"), "stdout")).containsOnly("[0, 1]\nclosed\n");
    assertThat(ofRanks(ran.test("shell"), "stdout")).containsExactly("0/3 80", "1/3 81", "2/3 82");

    String recorded = ran.test("NeedsTest#configs@pair").get("repro").asText();
    assertThat(isorun(recorded.replace("isorun ", "").replace("'", "")).exitedWith(0).out())
        .contains("[0] [server, client]\n", "[1] [server, client]\n", "PASS");
  }

  @Test
  void reproShowsEachRankLiveAndCtrlCEndsThem() {
    Isorun.Running running = RankSuite.startWaiting(Isorun.in(directory), "repro WaitsTest");

    Isorun.awaitThat(
        "both ranks' output",
        () ->
            running
                .out()
                .lines()
                .toList()
                .containsAll(List.of("[0] waiting on 0", "[1] waiting on 1")));

    RankSuite.pressCtrlC(running);
  }

  @Test
  void whatNeedsASingleJvmRefusesRanks() {
    assertThat(isorun("repro WaitsTest --print").exitedWith(2).err()).contains("leave out --print");
    assertThat(isorun("repro WaitsTest --after OrdinaryTest#passes").exitedWith(2).err())
        .contains("cannot share a JVM");
  }
}
