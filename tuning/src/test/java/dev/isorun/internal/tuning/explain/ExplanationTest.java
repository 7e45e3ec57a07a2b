package dev.isorun.internal.tuning.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Communicator;
import dev.isorun.tuning.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplanationTest {
  private static final Question QUESTION =
      new Question(
          Communicator.of("gfx942", 64, 8),
          Collective.REDUCE_SCATTER,
          DataType.FLOAT32,
          null,
          null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      NCCL_DEBUG=INFO|protocol|LL|RULE|NOT_MODELLED
      NCCL_PROTO=simple|protocol|Simple|VARIABLE|USED
      NCCL_PROTO=^LL|protocol|Simple|VARIABLE|USED
      NCCL_PROTO=LL,Simple|protocol|null|COST_MODEL|USED
      NCCL_PROTO=|protocol|null|COST_MODEL|USED
      NCCL_PROTO=|threadThreshold|null|COST_MODEL|USED
      NCCL_PROTO=LL128|protocol|null|ERROR|USED
      NCCL_PROTO=fast|protocol|null|ERROR|INVALID
      NCCL_ALGO=allreduce:tree|algorithm|null|COST_MODEL|IGNORED
      RCCL_OVERRIDE_ALGO=ring|algorithm|Ring|VARIABLE|USED
      RCCL_OVERRIDE_ALGO=pat NCCL_ALGO=ring|algorithm|Ring|VARIABLE|IGNORED
      RCCL_OVERRIDE_PROTO=fast|protocol|LL|RULE|INVALID
      RCCL_OVERRIDE_PROTO=LL128|protocol|LL|RULE|IGNORED
      RCCL_OVERRIDE_PROTO=LL128 RCCL_LL128_FORCE_ENABLE=1|protocol|LL128|VARIABLE|USED
      RCCL_OVERRIDE_PROTO=LL128 RCCL_LL128_FORCE_ENABLE=1|threadThreshold|1024|RULE|USED
      NCCL_OVERRIDE_PROTO=Simple|protocol|LL|RULE|IGNORED
      NCCL_MIN_NCHANNELS=4|threadThreshold|null|DEFAULT|USED
      RCCL_PIPELINE_ALL_DATA_TYPES=1|pipelining|true|VARIABLE|USED
      RCCL_PIPELINE_ALL_DATA_TYPES=true|pipelining|false|RULE|INVALID
      NCCL_P2P_NET_CHUNKSIZE=1M|p2pNetChunkSize|1|VARIABLE|INVALID
      NCCL_PXN_DISABLE=1|pxn|false|VARIABLE|USED
      HSA_NO_SCRATCH_RECLAIM=1|hsaScratchValid|true|VARIABLE|USED
      HSA_NO_SCRATCH_RECLAIM=true|hsaScratchValid|null|UNKNOWN|IGNORED
      NCCL_CONF_FILE=missing|maxSendRecvCount|262144|RULE|IGNORED
      """)
  void saysWhatDecidedAndWhatBecameOfTheFirstVariable(
      String settings,
      String name,
      String value,
      Decision.Source source,
      VariableNote.Status status) {
    Map<String, String> env =
        Stream.of(settings.split(" "))
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    Explanation explanation = Explanation.of(QUESTION, 1 << 20, false, env, List.of());
    Decision decision = explanation.atFullSize().get(name);
    assertThat(String.valueOf(decision.value())).isEqualTo(value);
    assertThat(decision.source()).isEqualTo(source);
    assertThat(explanation.variables())
        .filteredOn(note -> settings.startsWith(note.name()))
        .extracting(VariableNote::status)
        .containsExactly(status);
  }

  @Test
  void showsWhatAConfigFileSets(@TempDir Path directory) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("rccl.conf"),
            "#NCCL_PROTO=LL\nNCCL_ALGO=Tree\nRCCL_OVERRIDE_PROTO=LL\r\n");
    Explanation explanation =
        Explanation.of(QUESTION, 1, false, Map.of("NCCL_ALGO", "Ring", "HOME", "/"), List.of(file));
    assertThat(explanation.variables())
        .extracting(VariableNote::value)
        .containsExactly("Ring", "LL\r");
    assertThat(ExplanationText.lines(explanation))
        .last()
        .asString()
        .contains("RCCL_OVERRIDE_PROTO=LL\\x0d  invalid", file.toString());
  }

  @Test
  void sweepsUpToAnySize() {
    assertThat(Explanation.of(QUESTION, 3000, true, Map.of(), List.of()).decisions().keySet())
        .containsExactly(1024L, 2048L, 3000L);
    assertThat(
            ExplanationText.lines(
                Explanation.of(QUESTION, Long.MAX_VALUE, true, Map.of(), List.of())))
        .anyMatch(line -> line.matches(" +32M +\\(cost model\\) +LL +no +1024"))
        .anyMatch(line -> line.matches(" +64M +\\(cost model\\) +Simple +no +1024"));
  }
}
