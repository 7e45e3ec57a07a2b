package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TunerPluginIT {
  @TempDir Path directory;

  @Test
  void showsAPluginsChoicesOverSizes() {
    Natives.standIn(directory, "tuner_plugin", "ABI=5");
    assertThat(tune("libtuner_plugin.so", "--nodes", "2").exitedWith(0).out())
        .startsWith("AllReduce on 16 ranks, 2 nodes, as chosen by stand-in (ncclTuner v5, ")
        .containsPattern("64K +Tree +LL +32\n +128K +Ring +Simple +32\n")
        .containsPattern("4G +Ring +Simple +32\n$");
  }

  @Test
  void jsonHasNullWhereThePluginHasNoOpinion() throws IOException {
    Path plugin = Natives.standIn(directory, "tuner_plugin");
    Ran ran = tune(plugin.toString(), "--collective", "all_gather", "--bytes", "1M", "--json");
    JsonNode json = new ObjectMapper().readTree(ran.exitedWith(0).out());
    assertThat(json.at("/plugin/version").asInt()).isEqualTo(4);
    assertThat(json.get("choices"))
        .hasToString(
            "[{\"bytes\":1048576,\"algorithm\":null,\"protocol\":null,\"channels\":null}]");
  }

  @Test
  void thePluginsJvmGetsTheVariables() throws IOException {
    Path elsewhere = Files.createDirectory(directory.resolve("elsewhere"));
    Files.move(Natives.standIn(directory, "tuner_plugin"), elsewhere.resolve("libnccl-tuner-x.so"));
    assertThat(tune("x").exitedWith(3).err()).contains("libnccl-tuner-x.so");
    tune("x", "-e", "LD_LIBRARY_PATH=" + elsewhere).exitedWith(0);
  }

  @Test
  void aPluginThatFailsOrCrashesIsOneError() {
    Path plugin = Natives.standIn(directory, "tuner_plugin");
    assertThat(tune(plugin.toString(), "--collective", "reduce").exitedWith(3).err())
        .contains("getCollInfo");
    assertThat(tune(plugin.toString(), "--collective", "send").exitedWith(2).err())
        .contains("not asked about Send");
    assertThat(tune(Natives.standIn(directory, "crashes_on_load").toString()).exitedWith(3).err())
        .contains("SIGSEGV");
  }

  private Ran tune(String plugin, String... args) {
    return Isorun.in(directory)
        .run(
            Stream.concat(Stream.of("tune", "--plugin", plugin), Stream.of(args))
                .toArray(String[]::new));
  }
}
