package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a slot for every fork, only what they need keeps them from all starting at once. */
class SharingIT {
  @TempDir Path directory;

  @Test
  void forksThatConflictNeverOverlap() throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"),
        """
        resources = ["licence=3"]

        [[program]]
        name = "licensed"
        command = ["sleep", "0.5"]
        resources = ["licence=2"]

        [[program]]
        name = "greedy"
        command = ["true"]
        resources = ["licence=4"]

        [[program]]
        name = "pair"
        command = ["sh", "-c", "printf $HIP_VISIBLE_DEVICES; sleep 0.5"]
        ranks = 2
        gpus = 1
        """);

    Ran ran =
        RankSuite.run(
                Isorun.in(directory).env("CUDA_VISIBLE_DEVICES", "2,4,6,7"),
                "run -t SharingTest,IsolatedTest,licensed,greedy,pair -j 16 --gpus 4,6,7")
            .exitedWith(0);

    assertThat(RankSuite.verdict(ran.test("greedy")))
        .isEqualTo("skipped needs 4 of licence, and there are 3");
    assertThat(ran.test("SharingTest#twoGpus").get("stdout").asText()).isEqualTo("4,6 4,6\n");
    assertThat(RankSuite.ofRanks(ran.test("pair"), "stdout")).containsExactly("4", "6");
    assertApart(ran, "SharingTest#twoGpus", "pair");
    assertApart(ran, "SharingTest#twoLicences", "licensed");
    assertApart(ran, "SharingTest#writes", "SharingTest#reads");
    for (String alone : List.of("SharingTest#exclusive", "IsolatedTest#alone")) {
      ran.tests().keySet().stream()
          .filter(other -> !other.equals(alone))
          .forEach(other -> assertApart(ran, alone, other));
    }
  }

  @Test
  void twoTestsRunAtOnceOnAGpuEach() throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"),
        """
        [[program]]
        name = "meets"
        command = ["sh", "-c", "touch gpu$CUDA_VISIBLE_DEVICES; until [ -e gpu0 -a -e gpu1 ]; do sleep 0.05; done"]
        gpus = 1
        timeout = "1m"
        """);

    Ran ran =
        Isorun.in(directory)
            .env("CUDA_VISIBLE_DEVICES", "0,1")
            .run("run", "-j", "2", "--overlap-at", ".", "--matrix", "WHO=a,b");

    assertThat(ran.exitedWith(0).verdicts())
        .containsExactly("meets{WHO=a} passed", "meets{WHO=b} passed");
  }

  private static void assertApart(Ran ran, String one, String other) {
    JsonNode a = ran.results().get("forks").get(ran.test(one).get("fork").asInt());
    JsonNode b = ran.results().get("forks").get(ran.test(other).get("fork").asInt());
    assertThat(Math.max(a.get("startMs").asLong(), b.get("startMs").asLong()))
        .as("the later start of %s and %s", one, other)
        .isGreaterThanOrEqualTo(Math.min(end(a), end(b)));
  }

  private static long end(JsonNode fork) {
    return fork.get("startMs").asLong() + fork.get("durationMs").asLong();
  }
}
