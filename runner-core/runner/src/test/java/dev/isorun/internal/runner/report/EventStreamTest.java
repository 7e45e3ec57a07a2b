package dev.isorun.internal.runner.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventStreamTest {
  @TempDir Path directory;

  @Test
  void everyKindOfEventIsALineThatCanBeReadAtOnce() throws IOException {
    TestResult result =
        Samples.test("A#a", null, Samples.outcome(Status.FLAKY, "", "", Samples.NASTY));
    Path file = directory.resolve("new/events.jsonl");
    List<JsonNode> read = new ArrayList<>();
    try (Journal journal = Samples.journal(directory, result);
        EventStream stream = EventStream.open(file)) {
      List<RunEvent> events =
          List.of(
              new RunEvent.RunStarted(Samples.RUN, 1, 1),
              new RunEvent.TestStarted("A#a"),
              new RunEvent.TestSlow("A#a", 60_000),
              new RunEvent.TestFinished(result, Status.FAILED),
              new RunEvent.ForkFinished(0, Samples.fork(2, 0), 1, 1),
              new RunEvent.RunFinished(journal));
      // The events of a search are for the console only.
      assertThat(Arrays.stream(RunEvent.class.getPermittedSubclasses()))
          .filteredOn(kind -> kind != SearchEvent.class)
          .hasSameSizeAs(events);
      for (RunEvent event : events) {
        stream.on(event);
        read.add(Json.MAPPER.readTree(Files.readAllLines(file).get(read.size())));
      }
    }
    assertThat(read)
        .map(line -> line.get("event").asText())
        .containsExactly(
            "runStarted", "testStarted", "testSlow", "testFinished", "forkFinished", "runFinished");
    assertThat(read.get(3).at("/test/stdout").asText()).isEqualTo(Samples.NASTY);
    assertThat(read.get(3).at("/replaced").asText()).isEqualTo("failed");
    assertThat(read.get(4).at("/fork/slot").asInt()).isEqualTo(2);
    assertThat(read.get(5).at("/summary/flaky").asInt()).isEqualTo(1);
  }
}
