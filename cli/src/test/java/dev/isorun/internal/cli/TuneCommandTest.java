package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class TuneCommandTest {
  @TempDir Path directory;

  @Test
  void explainsInWords() throws IOException {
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
    assertThatThrownBy(() -> tune(options))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(fix);
  }

  private String tune(String options, String... more) throws IOException {
    // Whatever tuning variables the developer's shell or home directory has are left out.
    Path clean =
        Files.write(
            directory.resolve("clean.env"),
            Stream.concat(
                    System.getenv().keySet().stream()
                        .filter(name -> name.matches("(NCCL|RCCL|HSA)_\\w+"))
                        .map(name -> "unset " + name),
                    Stream.of("NCCL_CONF_FILE='" + directory.resolve("none") + "'"))
                .toList());
    List<String> arguments = new ArrayList<>(List.of("--env-file", clean.toString()));
    arguments.addAll(List.of(options.split(" ")));
    arguments.addAll(List.of(more));
    TuneCommand command = new TuneCommand();
    StringWriter out = new StringWriter();
    new CommandLine(command)
        .setOut(new PrintWriter(out))
        .parseArgs(arguments.toArray(String[]::new));
    assertThat(command.call()).isZero();
    return out.toString();
  }
}
