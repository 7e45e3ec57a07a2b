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
      NCCL_ALGO=allreduce:tree|algorithm|Ring|RULE|IGNORED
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
    Explanation explanation = Explanation.of(QUESTION, 1 << 20, false, env(settings), List.of());
    Decision decision = explanation.atFullSize().get(name);
    assertThat(String.valueOf(decision.value())).isEqualTo(value);
    assertThat(decision.source()).isEqualTo(source);
    assertThat(explanation.variables())
        .filteredOn(note -> settings.startsWith(note.name()))
        .extracting(VariableNote::status)
        .containsExactly(status);
  }

  private static Map<String, String> env(String settings) {
    return Stream.of(settings.split(" "))
        .map(setting -> setting.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  /** The answers are those of RCCL's source at 7e10267d. A choice that is open shows its source. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gfx942|64|8|ALL_GATHER|1G|NCCL_ALGO=Tree|error/error|AllGather has no Tree
      gfx942|8|1|ALL_REDUCE|64M|NCCL_ALGO=Tree NCCL_PROTO=Simple|error/error|left out on one node
      gfx942|16|2|ALL_REDUCE|64M|NCCL_ALGO=Tree NCCL_PROTO=Simple|Tree/Simple|NCCL_ALGO leaves
      gfx942|8|1|ALL_REDUCE|64M|NCCL_ALGO=Tree|Tree/LL|NCCL_ALGO leaves
      gfx942|8|1|ALL_REDUCE|64M|NCCL_PROTO=Simple|Ring/Simple|offers only Ring
      gfx942|8|1|ALL_REDUCE|64M|NCCL_ALGO=NVLS|error/error|NVSwitch
      gfx942|8|1|ALL_REDUCE|64M|RCCL_OVERRIDE_ALGO=NVLS|costModel/costModel|is refused
      gfx942|8|1|ALL_REDUCE|64M|RCCL_OVERRIDE_PROTO=Simple|costModel/costModel|among Tree, Ring
      gfx942|8|1|ALL_REDUCE|64M|RCCL_OVERRIDE_ALGO=Ring RCCL_OVERRIDE_PROTO=Simple|Ring/Simple|forces
      gfx1201|8|1|ALL_REDUCE|1M|NCCL_PROTO=LL|error/error|LL is off on gfx12
      gfx1201|8|1|ALL_REDUCE|1M|A=1|costModel/Simple|among Tree, Ring
      gfx942|16|2|ALL_GATHER|4M|NCCL_ALGO=Tree|Direct/default|up to 4194304
      gfx942|16|2|ALL_GATHER|4194305|A=1|Ring/Simple|offers only Ring
      gfx942|12|2|ALL_GATHER|1M|A=1|Ring/LL|offers only Ring
      gfx942|16|2|ALL_GATHER|1M|RCCL_DIRECT_ALLGATHER_THRESHOLD=-1|Ring/LL|turns the direct
      gfx942|16|2|ALL_GATHER|1M|RCCL_DIRECT_ALLGATHER_THRESHOLD=1|Direct/default|up to 4194304
      gfx950|8|1|ALL_GATHER|8M|A=1|Direct/default|up to 8388608
      gfx950|504|63|ALL_GATHER|126M|A=1|Direct/default|up to 132120576
      gfx950|512|64|ALL_GATHER|72M|A=1|Direct/default|up to 75497472
      gfx950|512|64|ALL_GATHER|1M|RCCL_DIRECT_ALLGATHER_THRESHOLD=1024|Ring/LL|up to 1024
      gfx950|8|1|ALL_REDUCE|64K|NCCL_PROTO=Simple|Tree/LL|from 64 to 262144
      gfx950|8|1|ALL_REDUCE|256K|RCCL_OVERRIDE_ALGO=Ring|Tree/LL|from 64 to 262144
      gfx950|8|1|ALL_REDUCE|63|NCCL_PROTO=Simple|Ring/Simple|offers only Ring
      gfx950|8|1|ALL_REDUCE|64K|NCCL_ALGO=Ring|Ring/costModel|NCCL_ALGO leaves
      gfx942|16|2|BROADCAST|1G|A=1|Ring/Simple|offers only Ring
      gfx942|4|4|REDUCE_SCATTER|1G|NCCL_ALGO=PAT|error/error|NCCL_PAT_ENABLE=1
      gfx942|4|4|REDUCE_SCATTER|1G|NCCL_ALGO=PAT NCCL_PAT_ENABLE=1|PAT/Simple|NCCL_ALGO leaves
      gfx942|1|1|ALL_REDUCE|1G|NCCL_ALGO=NVLS|default/default|only copies
      """)
  void namesOnlyWhatRcclWouldRun(
      String arch,
      int ranks,
      int nodes,
      Collective collective,
      String bytes,
      String settings,
      String pair,
      String reason) {
    Question question =
        new Question(Communicator.of(arch, ranks, nodes), collective, DataType.FLOAT32, null, null);
    Map<String, Decision> decisions =
        Decisions.of(env(settings), question, Sizes.parse(bytes).orElseThrow());

    assertThat(
            Stream.of(decisions.get("algorithm"), decisions.get("protocol"))
                .map(each -> (each.value() == null ? each.source() : each.value()).toString())
                .collect(Collectors.joining("/")))
        .isEqualTo(pair);
    assertThat(decisions.get("algorithm").reason()).contains(reason);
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
        .anyMatch(line -> line.matches(" +32M +Ring +LL +no +1024"))
        .anyMatch(line -> line.matches(" +64M +Ring +Simple +no +1024"));
  }
}
