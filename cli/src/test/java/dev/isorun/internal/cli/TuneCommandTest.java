package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.support.Json;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuneCommandTest {
  @TempDir Path directory;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @Test
  void explainsInWords() {
    assertThat(
            tune(
                "--arch gfx942 --ranks 64 --nodes 8 --collective all_reduce --type bf16 --bytes 1G -e RCCL_OVERRIDE_ALGO=rng"))
        .startsWith("AllReduce of 1G Bfloat16 on gfx942, 64 ranks, 8 nodes")
        .containsPattern("protocol +Simple +1073741824 bytes per rank is outside")
        .containsPattern("algorithm +\\(cost model\\)")
        .containsPattern("RCCL_OVERRIDE_ALGO=rng +invalid");
  }

  @Test
  void writesOnlyJsonToStdout() throws IOException {
    JsonNode json =
        Json.MAPPER.readTree(
            tune(
                "--arch gfx950 --nodes 2 --sweep --ll128 --hip-version 6.4.43484 --firmware 24 --json"));
    assertThat(json.at("/ranks").asInt()).isEqualTo(16);
    assertThat(json.at("/decisions/hsaScratchValid/value").booleanValue()).isTrue();
    assertThat(json.at("/decisions/algorithm/value").isNull()).isTrue();
    assertThat(json.at("/sweep/9/bytes").asLong()).isEqualTo(512 << 10);
    assertThat(json.at("/sweep/9/decisions/protocol/value").asText()).isEqualTo("LL128");
  }

  @Test
  void writesJsonToAFileBesideTheText() throws IOException {
    Path file = directory.resolve("out/tune.json");
    assertThat(tune("--arch gfx942 --bytes 1.5k --json", file.toString())).contains("1536B");
    assertThat(Json.MAPPER.readTree(file.toFile()).at("/bytes").asInt()).isEqualTo(1536);
  }

  @ParameterizedTest
  @CsvSource({
    "--bytes 1, --arch gfx942",
    "--arch a, --sweep",
    "--arch a --bytes 1X, not a size",
    "--arch a --bytes 99999999T, not a size",
    "--arch a --bytes 1 --ranks 0, --ranks",
    "--arch a --bytes 1 --ranks 2 --nodes 4, --ranks",
    "--arch a --bytes 1 --collective scatter, ReduceScatter",
    "--arch a --bytes 1 --type f, Bfloat16",
    "--arch a --bytes 1 --hip-version 6.4, 6.4.43484"
  })
  void refusesBadOptions(String options, String fix) {
    assertThat(execute(options)).isEqualTo(ExitCode.BAD_USAGE);
    assertThat(out.toString(UTF_8)).startsWith("error: ").contains(fix);
  }

  private String tune(String options, String... more) {
    assertThat(execute(options, more)).isZero();
    return out.toString(UTF_8);
  }

  /** With none of the tuning variables or files that the developer may have. */
  private int execute(String options, String... more) {
    List<String> arguments = new ArrayList<>(List.of(("tune " + options).split(" ")));
    arguments.addAll(List.of(more));
    PrintStream stream = new PrintStream(out, true, UTF_8);
    Map<String, String> variables = Map.of("NCCL_CONF_FILE", directory.resolve("none").toString());
    RunEnvironment environment =
        new RunEnvironment(stream, stream, variables, descriptor -> false, TuningCases::programs);
    return Main.execute(
        new Invoker(environment, new Cancellation()), arguments.toArray(String[]::new));
  }
}
