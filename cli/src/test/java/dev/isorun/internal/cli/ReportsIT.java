package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.support.Json;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Two shards of a real matrix run, through {@code merge} and {@code report}. */
class ReportsIT {
  private static final String SOURCE =
      """
      import org.junit.jupiter.api.*;

      class SampleTest {
        @Test void depends() { Assertions.assertEquals("a", System.getenv("MODE")); }
        @Test void exits() { System.out.print("\\0]]>"); System.exit(0); }
      }
      """;

  @TempDir static Path directory;

  @BeforeAll
  static void runShards() throws Exception {
    Files.writeString(directory.resolve("SampleTest.java"), SOURCE);
    Path classes = Fixtures.compile(directory, directory.resolve("classes"), Fixtures.jupiter());
    Files.writeString(directory.resolve("cp"), classes + File.pathSeparator + Fixtures.jupiter());
    for (int shard = 1; shard <= 2; shard++) {
      isorun("run --class-path @cp --matrix MODE=a,b --shard %s/2 --json %<s.json".formatted(shard))
          .exitedWith(1);
    }
  }

  @Test
  void resultsMeetTheirSchemaBeforeAndAfterMerging() throws Exception {
    Ran merged = isorun("merge 2.json 1.json --json -").exitedWith(1);
    assertThat(merged.err()).contains("4 tests: 1 passed, 1 failed, 2 crashed");

    Schema schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(Files.readString(Isorun.ROOT.resolve("docs/results.schema.json")));
    for (String json : List.of(read("1.json"), read("2.json"), merged.out())) {
      assertThat(schema.validate(json, InputFormat.JSON)).isEmpty();
    }
    String wrong = merged.out().replace("\"status\": \"crashed\"", "\"status\": \"died\"");
    assertThat(schema.validate(wrong, InputFormat.JSON)).isNotEmpty();

    JsonNode results = Json.MAPPER.readTree(merged.out());
    assertThat(results.at("/matrixFindings/0/text").asText())
        .isEqualTo("fails only when MODE=b (1 of 1 such cells)");
    for (JsonNode test : results.get("tests")) {
      assertThat(results.get("forks").get(test.get("fork").asInt()).get("order"))
          .contains(test.get("id"));
    }
  }

  @Test
  void reportTakesTheLastRunAndFindings() throws Exception {
    Files.writeString(
        directory.resolve("f.json"),
        """
        {"schemaVersion": 1, "findings": [{"kind": "victim", "test": "A#a", "culprits": ["B#b"]}]}
        """);
    Ran report =
        isorun(
                "report --findings f.json --markdown - --html r.html --junit-xml r.xml --reports-dir out")
            .exitedWith(0);
    assertThat(report.out()).contains("shard `2/2`", "culprit: B#b");
    assertThat(read("r.html")).contains("B#b");
    assertThat(List.of(read("r.xml"), read("out/TEST-SampleTest.xml")))
        .allMatch(xml -> xml.contains("classname=\"SampleTest\""));
  }

  @Test
  void aShardThatDidNotFinishFailsTheMerge() throws Exception {
    String empty = "{'schemaVersion': 1, 'tests': [], 'run': {'shard': '1/1', 'complete': %s}}";
    for (boolean complete : List.of(true, false)) {
      Files.writeString(directory.resolve("e.json"), empty.replace('\'', '"').formatted(complete));
      isorun("merge e.json --json merged.json").exitedWith(complete ? 0 : 1);
    }
  }

  @Test
  void aRefusalWritesNothing() throws Exception {
    Ran missing = isorun("merge 1.json --json all.json").exitedWith(2);
    assertThat(missing.err()).startsWith("error: shard 2/2 is missing");
    assertThat(directory.resolve("all.json")).doesNotExist();

    isorun("report 1.json --html ./1.json").exitedWith(2);
    assertThat(read("1.json")).startsWith("{");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aReportThatStdoutCannotTakeIsAnError() {
    String line = "\"$0\" -jar \"$1\" report 1.json --json - >/dev/full";
    Isorun.in(directory)
        .startCommand(
            List.of("sh", "-c", line, Jdk.current().java().toString(), Isorun.JAR.toString()))
        .await()
        .exitedWith(3);
  }

  private static Ran isorun(String words) {
    return Isorun.in(directory).run(words.split(" "));
  }

  private static String read(String name) throws IOException {
    return Files.readString(directory.resolve(name));
  }
}
