package dev.isorun.internal.runner.results;

import static dev.isorun.internal.runner.results.Samples.NASTY;
import static dev.isorun.internal.runner.results.Samples.all;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultsFileTest {
  private static final String SMALL =
      """
      {"future": [{"tests": 1}], "forks": [{"slot": 2, "order": ["b"]}],
       "tests": [{"status": "timedOut", "id": "b", "new": {"a": [1]}, "stdout": "\\ud800é"},
                 {"id": "a", "status": "passed", "durationMs": 5.0}],
       "run": {"jobs": 3, "shard": null}, "schemaVersion": 1}
      """;

  @TempDir Path directory;

  @Test
  void everyFieldSurvivesAndIsNamedAsInItsRecord() throws IOException {
    Outcome full =
        new Outcome(
            Status.CRASHED, 7, NASTY, "t", List.of("w"), 139, "SIGSEGV", 9L, 0, NASTY, "e", true);
    TestResult test =
        Samples.test("m::A#a{K=<unset>}", Collections.singletonMap("K", null), full)
            .with(full, List.of(full), List.of(full, full));
    Path file = directory.resolve("deep/results.json");
    try (Journal journal = Samples.journal(directory, test)) {
      journal.record(0, Samples.fork(1, 5, test.id()));
      ResultsFile.write(journal, file);
    }
    try (StoredResults read = ResultsFile.open(file)) {
      assertThat(all(read)).containsExactly(test);
      assertThat(read.forks()).containsExactly(Samples.fork(1, 5, test.id()));
      assertThat(read.run()).isEqualTo(Samples.RUN);

      JsonNode json = Json.MAPPER.readTree(file.toFile());
      assertThat(json.at("/tests/0")).isEqualTo(byDatabind(test));
      ObjectNode fork = (ObjectNode) byDatabind(read.forks().get(0));
      assertThat(json.at("/forks/0")).isEqualTo(fork.put("start", "clone"));
      ObjectNode run = (ObjectNode) byDatabind(read.run());
      run.remove("partOfPlan"); // Derived from the fields.
      assertThat(json.at("/run")).isEqualTo(run);
      assertThat(json.at("/summary")).isEqualTo(byDatabind(read.summary()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsFewFieldsInAnyOrderBehindAByteOrderMark(String charset) throws IOException {
    Path file = directory.resolve("r.json");
    Files.writeString(file, "\uFEFF" + SMALL, Charset.forName(charset));
    try (StoredResults read = ResultsFile.open(file)) {
      assertThat(all(read)).extracting(TestResult::id).containsExactly("a", "b");
      assertThat(all(read).get(1).outcome().stdout()).isEqualTo("\\uD800é");
      assertThat(read.summary()).isEqualTo(new Summary(2, 1, 0, 0, 1, 0, 0, 0, 0));
      assertThat(read.run().jobs()).isEqualTo(3);
      assertThat(read.forks().get(0).order()).containsExactly("b");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                                    | it is empty
          []                                                    | not a JSON object
          <testsuite/>                                          | not valid JSON at line 1
          {"tests": [{"id": "a                                  | cut short
          {"schemaVersion": 1, "findings": []}                  | it has no "tests"
          {"tests": [], "run": {}}                              | it has no "schemaVersion"
          {"tests": [{"id": 1}], "schemaVersion": 2}            | Use a newer isorun
          {"isorunJournal":2}                                   | Use a newer isorun
          {"schemaVersion": "one"}                              | must be a number
          {"tests": {}}                                         | "tests" must be an array
          {"tests": [null]}                                     | expected an object
          {"tests": [{"id": "a", "status": "ok"}]}              | no status "ok" (known: passed,
          {"tests": [{"status": "passed"}]}                     | "id" is missing
          {"run": {"jobs": 1e30}}                               | "jobs" has a value of the wrong type
          {"tests": [{"id": 1}]}                                | "id" has a value of the wrong type
          {"tests": [{"id": "a"}]}                              | "status" is missing
          {"forks": [{"order": [null]}]}                        | "order" has a value of the wrong type
          {"run": {}, "run": {}}                                | "run" comes twice
          {"run": {}, "tests": [], "schemaVersion": 1} {}       | more follows
          """)
  void refusesWithTheReason(String text, String reason) throws IOException {
    Path file = Files.writeString(directory.resolve("r.json"), text);
    assertThatThrownBy(() -> ResultsFile.open(file))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("r.json", reason);
  }

  @Test
  void refusesAnIdThatComesTwice() throws IOException {
    Path file = Files.writeString(directory.resolve("r.json"), SMALL.replace("\"a\",", "\"b\","));
    assertThatThrownBy(() -> ResultsFile.open(file))
        .hasMessageContaining("line 3: the id b comes twice");
  }

  @Test
  void refusesAMissingFileAndADirectory() {
    assertThatThrownBy(() -> ResultsFile.open(directory.resolve("none")))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("no such file");
    assertThatThrownBy(() -> ResultsFile.open(directory)).isInstanceOf(UsageException.class);
  }

  @Test
  void aDamagedFileIsReadOrRefusedButNeverCrashes() throws IOException {
    Random random = new Random(1);
    String pieces = "{}[]\",:0-n\\\0";
    for (int i = 0; i < 400; i++) {
      StringBuilder text = new StringBuilder(SMALL);
      int at = random.nextInt(text.length());
      char piece = pieces.charAt(random.nextInt(pieces.length()));
      text.replace(at, at + random.nextInt(12), String.valueOf(piece));
      Path file = Files.writeString(directory.resolve("r.json"), text);
      try (StoredResults read = ResultsFile.open(file)) {
        assertThat(all(read)).hasSize(read.summary().total());
      } catch (UsageException refusal) {
        assertThat(refusal).hasMessageContaining("r.json");
      }
    }
  }

  private static JsonNode byDatabind(Object value) throws IOException {
    return Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(value));
  }
}
