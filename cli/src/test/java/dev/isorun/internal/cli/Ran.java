package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A command that has ended. */
record Ran(int exitCode, String out, String err, Path directory) {
  /** Asserts the exit code, and that no stack trace of the runner's own was shown. */
  Ran exitedWith(int expected) {
    assertThat(exitCode).as("the exit code after%n%s%s", out, err).isEqualTo(expected);
    assertThat(err).doesNotContain("\tat dev.isorun.internal.cli");
    return this;
  }

  /** The last results in the directory that it ran in. */
  JsonNode results() {
    return json(directory.resolve(".isorun/results.json"));
  }

  static JsonNode json(Path file) {
    try {
      return new ObjectMapper().readTree(file.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The tests by their ids, less the package. */
  Map<String, JsonNode> tests() {
    return tests(results());
  }

  static Map<String, JsonNode> tests(JsonNode results) {
    Map<String, JsonNode> tests = new TreeMap<>();
    for (JsonNode test : results.get("tests")) {
      tests.put(test.get("id").asText().replaceAll("\\b(?:[a-z]\\w*\\.)+(?=[A-Z])", ""), test);
    }
    return tests;
  }

  JsonNode test(String shortId) {
    Map<String, JsonNode> tests = tests();
    assertThat(tests).containsKey(shortId);
    return tests.get(shortId);
  }

  /** One {@code id status} for each test, sorted. */
  List<String> verdicts() {
    return verdicts(results());
  }

  static List<String> verdicts(JsonNode results) {
    return tests(results).entrySet().stream()
        .map(test -> test.getKey() + " " + test.getValue().get("status").asText())
        .toList();
  }

  long distinctPids() {
    return tests().values().stream().map(test -> test.get("pid").asLong()).distinct().count();
  }
}
