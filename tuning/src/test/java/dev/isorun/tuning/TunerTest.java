package dev.isorun.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TunerTest {
  private static final Communicator CLUSTER = Communicator.of("gfx942", 64, 8);

  private final List<String> warnings = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "gfx942, REDUCE_SCATTER, 131072, 3211264",
    "gfx942, ALL_GATHER, 98304, 5046272",
    "gfx942, ALL_REDUCE, 524288, 4415057",
    "gfx942, REDUCE, 4096, 16777216",
    "gfx942:sramecc+:xnack-, BROADCAST, 8192, 33554432",
    "gfx950, REDUCE_SCATTER, 65536, 8388608",
    "gfx950, ALL_GATHER, 65536, 8388608",
    "gfx950, ALL_REDUCE, 262144, 70640910",
    "gfx950, REDUCE, 16383, 16777216",
    "gfx950, BROADCAST, 2048, 16777216"
  })
  void switchesProtocolAtTheEdgesOfTheRanges(
      String arch, Collective collective, long llEnd, long ll128End) {
    Communicator comm = Communicator.of(arch, 16, 2).withLl128(true);
    long ranks = collective == Collective.ALL_REDUCE ? 1 : 16;
    assertThat(
            LongStream.of(0, 1, llEnd, llEnd + 1, ll128End, ll128End + 1)
                .mapToObj(
                    size ->
                        tuner().protocol(comm, collective, size * ranks + ranks - 1).orElseThrow()))
        .containsExactly(
            Protocol.SIMPLE,
            Protocol.LL,
            Protocol.LL,
            Protocol.LL128,
            Protocol.LL128,
            Protocol.SIMPLE);
  }

  @ParameterizedTest
  @CsvSource({
    "gfx942, 3, true, ALL_REDUCE, 16777216, LL128",
    "gfx942, 3, true, ALL_REDUCE, 16777217, SIMPLE",
    "gfx942, 2, false, REDUCE_SCATTER, 655360, LL",
    "gfx942, 2, false, REDUCE_SCATTER, 655361, SIMPLE",
    "gfx950, 1, false, ALL_GATHER, 0, LL",
    "gfx950, 1, false, ALL_GATHER, 88448, LL",
    "gfx950, 1, false, ALL_GATHER, 88449,",
    "gfx950, 1, false, REDUCE_SCATTER, 1048576, LL",
    "gfx950, 1, false, REDUCE_SCATTER, 1048577,",
    "gfx942, 1, false, REDUCE_SCATTER, 352128, LL",
    "gfx942, 1, false, REDUCE_SCATTER, 352129,",
    "gfx942, 1, false, ALL_GATHER, 1,",
    "gfx942, 2, true, SEND, 1,",
    "GFX942, 2, true, ALL_REDUCE, 1,"
  })
  void choosesTheProtocol(
      String arch, int nodes, boolean ll128, Collective collective, long bytes, Protocol expected) {
    assertThat(
            tuner().protocol(Communicator.of(arch, 1, nodes).withLl128(ll128), collective, bytes))
        .isEqualTo(Optional.ofNullable(expected));
    assertThat(warnings).isEmpty();
  }

  @Test
  void anEmptyVariableIsPresent() {
    assertThat(tuner("NCCL_PROTO", "").protocol(CLUSTER, Collective.ALL_REDUCE, 1)).isEmpty();
    assertThat(tuner("NCCL_PXN_DISABLE", "").pxn(CLUSTER).disabled()).isEmpty();
  }

  @Test
  void refusesToDivideAmongNoRanks() {
    assertThatThrownBy(
            () -> tuner().protocol(Communicator.of("gfx942", 0, 2), Collective.REDUCE, 1))
        .hasMessage("Reduce needs at least one rank");
  }

  @Test
  void warnsOnceOfMissingRanges() {
    Tuner tuner = tuner();
    Communicator bare = new Communicator("gfx950", 8, 2, true, RangeTable.NONE);
    tuner.protocol(bare, Collective.REDUCE, 1);
    tuner.protocol(bare, Collective.BROADCAST, 1);
    assertThat(warnings).containsExactly("no LL limits are known for gfx950");
  }

  @ParameterizedTest
  @CsvSource({
    "REDUCE_SCATTER, LL, 1024",
    "ALL_GATHER, LL128, 4096",
    "REDUCE_SCATTER, SIMPLE, 1024",
    "ALL_GATHER, SIMPLE, -1",
    "ALL_GATHER, , -1"
  })
  void scalesTheThreadThreshold(Collective collective, Protocol protocol, long expected) {
    assertThat(tuner().threadThreshold(CLUSTER, collective, protocol).orElse(-1))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"2, 29", "3, 29", "4, 30", "15, 31", "1024, 38"})
  void pipelinesAllReduceUpToALimit(int nodes, int log2) {
    Communicator comm = Communicator.of("gfx942", nodes, nodes);
    assertThat(tuner().pipelining(comm, Collective.ALL_REDUCE, DataType.BFLOAT16, 1L << log2))
        .isTrue();
    assertThat(tuner().pipelining(comm, Collective.ALL_REDUCE, DataType.BFLOAT16, (1L << log2) + 1))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({"1, true", "-1, true", "true, false", "08, false", "'', false"})
  void readsPipeliningSwitchesAsNumbers(String value, boolean on) {
    assertThat(
            tuner("RCCL_PIPELINE_ALL_DATA_TYPES", value)
                .pipelining(CLUSTER, Collective.REDUCE, DataType.INT8, 1))
        .isEqualTo(on);
    assertThat(
            tuner("RCCL_DISABLE_REDUCE_COPY_PIPELINING", value)
                .pipelining(CLUSTER, Collective.REDUCE, DataType.BFLOAT16, 1))
        .isEqualTo(!on);
  }

  @ParameterizedTest
  @CsvSource({
    "sIMPLE, SUCCESS",
    "ll128, INTERNAL_ERROR",
    "'', INVALID_USAGE",
    "' LL', INVALID_USAGE",
    "2, INVALID_USAGE",
    "ſimple, INVALID_USAGE"
  })
  void overridesByWholeNameIfThePairIsAvailable(String value, Result result) {
    CostTable costs = CostTable.ALL_ALLOWED.without(Algorithm.RING, Protocol.LL128);
    assertThat(
            tuner("RCCL_OVERRIDE_PROTO", value)
                .overrideProtocol(
                    costs, Collective.REDUCE, DataType.INT8, Algorithm.RING, Protocol.LL))
        .isEqualTo(
            new Choice(
                result, Algorithm.RING, result == Result.SUCCESS ? Protocol.SIMPLE : Protocol.LL));
  }

  @Test
  void theOverridesShareOneWarningForBadNames() {
    Tuner tuner =
        Tuner.of(Map.of("RCCL_OVERRIDE_PROTO", "x", "RCCL_OVERRIDE_ALGO", "y"))
            .withWarnings(warnings::add);
    tuner.overrideAlgorithm(CostTable.ALL_ALLOWED, Collective.REDUCE, DataType.INT8, null, null);
    tuner.overrideProtocol(CostTable.ALL_ALLOWED, Collective.REDUCE, DataType.INT8, null, null);
    assertThat(warnings).singleElement().asString().contains("RCCL_OVERRIDE_ALGO=y");
  }

  @Test
  void anUnavailablePairWarnsEveryTime() {
    Tuner tuner = tuner("RCCL_OVERRIDE_ALGO", "Tree");
    assertThat(
            Stream.of(Protocol.LL, Protocol.LL, null)
                .map(
                    protocol ->
                        tuner
                            .overrideAlgorithm(
                                CostTable.ALL_IGNORED,
                                Collective.REDUCE,
                                DataType.INT8,
                                null,
                                protocol)
                            .result()))
        .containsExactly(Result.INTERNAL_ERROR, Result.INTERNAL_ERROR, Result.INVALID_ARGUMENT);
    assertThat(warnings).hasSize(2).allMatch(warning -> warning.endsWith("Reduce on Int8"));
  }

  @Test
  void theFirstCallDecidesChunkSizeAndPxn() {
    Tuner tuner = tuner();
    Communicator other = Communicator.of("gfx908", 1, 1);
    assertThat(tuner.p2pNetChunkSize(other)).isEmpty();
    assertThat(tuner.p2pNetChunkSize(CLUSTER)).isEmpty();
    assertThat(tuner.pxn(CLUSTER)).isEqualTo(new Pxn(Optional.of(false), true));
    assertThat(tuner.pxn(other)).isEqualTo(new Pxn(Optional.of(false), true));
  }

  @ParameterizedTest
  @CsvSource({"0, true", "yes, true", "0x1, true", "4294967296, true", "01, false"})
  void theVariableSetsCustomCollectivesOnlyOnTheFirstCall(String value, boolean first) {
    Tuner tuner = tuner("NCCL_PXN_DISABLE", value);
    assertThat(tuner.pxn(CLUSTER).customCollectives()).isEqualTo(first);
    assertThat(tuner.pxn(CLUSTER).customCollectives()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''|[LL, LL128, Simple]|[LL, LL128, Simple]
      ^LL128;allreduce:LL128|[LL, Simple]|[LL128]
      ll,,simple;;|[LL, Simple]|[LL, Simple]
      LL;reducescatter:^|[LL, LL128, Simple]|[LL]
      ;allreduce::LL:junk|[LL, LL128, Simple]|[LL]
      :LL|[LL]|[LL]
      ,|[]|[]
      """)
  void readsLists(String value, String reduceScatter, String allReduce) {
    Tuner tuner = tuner("NCCL_PROTO", value);
    assertThat(tuner.enabledProtocols(Collective.REDUCE_SCATTER).orElseThrow())
        .hasToString(reduceScatter);
    assertThat(tuner.enabledProtocols(Collective.ALL_REDUCE).orElseThrow()).hasToString(allReduce);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ";Ring",
        "Ring;Tree",
        "allreduce:",
        "send:Ring",
        "Ring, Tree",
        "Ring,^Tree",
        "reduce:x",
        ":"
      })
  void refusesBrokenLists(String value) {
    assertThat(tuner("NCCL_ALGO", value).enabledAlgorithms(Collective.ALL_REDUCE)).isEmpty();
    assertThat(warnings).hasSize(1);
  }

  @Test
  void countsIn64Bits() {
    assertThat(Tuner.maxSendRecvCount(Collective.ALL_GATHER, 1024, 1L << 32)).isEqualTo(1L << 42);
  }

  private Tuner tuner() {
    return Tuner.of(Map.of()).withWarnings(warnings::add);
  }

  private Tuner tuner(String name, String value) {
    return Tuner.of(Map.of(name, value)).withWarnings(warnings::add);
  }
}
