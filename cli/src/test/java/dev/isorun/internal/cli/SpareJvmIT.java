package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpareJvmIT {
  @TempDir Path directory;

  @Test
  void withoutClonesTheNextJvmStartsWhileATestRuns() {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "needs a second core");
    // With no setsid on the PATH, nothing is cloned or recorded.
    Ran ran =
        Isorun.in(directory)
            .env("PATH", directory.toString())
            .on("platform", "run", "-t", "NeighboursTest");

    JsonNode results = ran.exitedWith(0).results();
    List<String> seen =
        results.get("tests").findValuesAsText("stdout").stream().flatMap(String::lines).toList();
    assertThat(seen).filteredOn(results.at("/tests/2/pid").asText()::equals).hasSize(2);
    assertThat(seen).map(Long::valueOf).noneMatch(Isorun::isAlive);
  }
}
