package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code run --suite transport}, on the real libraries and on stand-ins. */
class TransportSuiteIT {
  @TempDir Path directory;

  /** With no GPU and no plugin, whatever the machine and the shell have. */
  private Isorun isorun() {
    return Isorun.in(directory)
        .env("CUDA_VISIBLE_DEVICES", "")
        .env("ISORUN_NET_PLUGIN", null)
        .env("FI_PROVIDER", "tcp")
        .env("FI_TCP_IFACE", null)
        .env("OMPI_MCA_btl", "self,vader")
        .env("OMPI_MCA_pml", "ob1")
        .env("UCX_TLS", "self,sm")
        .env("OMPI_MCA_oob_tcp_if_include", "lo");
  }

  private static Ran suite(Isorun isorun, String... args) {
    return isorun.run(
        Stream.concat(Stream.of("run", "--suite", "transport"), Stream.of(args))
            .toArray(String[]::new));
  }

  private static String message(Ran ran, String id) {
    return ran.test(id).get("message").asText();
  }

  /**
   * Runs tests of fixtures/transport-series, which must all pass, and returns what rank 0 printed
   * in each scenario, by the scenario's id in the suite.
   */
  private static Map<String, String> series(Isorun isorun, String... args) {
    String libraries = Fixtures.bundled("suite-transport", "suites", "native");
    Path classes = Fixtures.classes("transport-series", libraries);
    Stream<String> first =
        Stream.of(
            "run",
            "--jsig",
            "--no-fast-start",
            "--scan",
            classes.toString(),
            "--class-path",
            classes + File.pathSeparator + libraries);
    Ran ran = isorun.run(Stream.concat(first, Stream.of(args)).toArray(String[]::new));
    assertThat(ran.exitedWith(0).verdicts()).allMatch(verdict -> verdict.endsWith(" passed"));
    return ran.tests().values().stream()
        .flatMap(test -> Stream.of(stdoutOfRankZero(test).split("scenario: ")).skip(1))
        .collect(
            Collectors.toMap(
                printed -> printed.lines().findFirst().orElseThrow(), printed -> printed));
  }

  @Test
  void everyScenarioThatNeedsNoGpuPasses() {
    Natives.library("libfabric.so.1", "libfabric1");
    String mpirun = Natives.program("mpirun.openmpi", "openmpi-bin").toString();
    Map<String, String> printed = new HashMap<>(series(isorun(), "-t", "#net"));
    printed.putAll(series(isorun(), "-t", "#mpi", "--launcher", "mpi", "--mpirun", mpirun));

    List<String> named = new ArrayList<>(List.of("MpiTest#allReduce(Rank)"));
    IntStream.rangeClosed(1, 10).forEach(n -> named.add("GroupedReceiveTest#G" + n + "(Rank)"));
    IntStream.rangeClosed(5, 25)
        .filter(n -> n != 20)
        .forEach(n -> named.add("EagerReceiveTest#T" + n + "(Rank)"));
    assertThat(printed.keySet()).containsAll(named);
    assertThat(isorun().run("list", "--suite", "transport").exitedWith(0).out().lines())
        .map(line -> line.replaceFirst("^[a-z.]+(\\S+).*", "$1"))
        .filteredOn(id -> !id.contains("Gpu"))
        .containsExactlyInAnyOrderElementsOf(printed.keySet());
    assertThat(printed.get("EagerReceiveTest#T6(Rank)")).contains("0 eager, 1 written");
    assertThat(printed.get("BurstTest#pushesBackAFullQueue(Rank)"))
        .contains("32 eager, 0 written, 42 pushbacks");
  }

  @Test
  void theSuiteRunsFromTheJarAloneAndGpusSkip() throws IOException {
    Natives.library("libfabric.so.1", "libfabric1");
    Natives.program("mpirun.openmpi", "openmpi-bin");
    Ran ran =
        isorun()
            .runCopy("run", "--suite", "transport", "-t", "#G1,MpiTest#sendRecv,*Gpu*")
            .exitedWith(0);

    assertThat(ran.tests())
        .containsKeys(
            "GroupedReceiveTest#G1(Rank)",
            "MpiTest#sendRecv(Rank)",
            "OneGpuTest#reduce(Rank)",
            "TwoGpusTest#sendRecv(Rank)");
    ran.tests()
        .forEach(
            (id, test) -> {
              boolean gpu = id.contains("Gpu");
              assertThat(test.get("status").asText()).as(id).isEqualTo(gpu ? "skipped" : "passed");
              if (gpu) {
                assertThat(test.get("message").asText()).matches("needs \\d GPUs?, and has 0");
              }
            });
  }

  private static String stdoutOfRankZero(JsonNode test) {
    return test.get("ranks").get(0).get("stdout").asText();
  }

  @Test
  void aMatrixOfProvidersSkipsThoseThatAreMissing() {
    Natives.library("libfabric.so.1", "libfabric1");

    Ran ran =
        suite(isorun(), "-t", "#G10,#T18", "--matrix", "FI_PROVIDER=shm,nosuch").exitedWith(0);

    assertThat(ran.verdicts())
        .containsExactly(
            "EagerReceiveTest#T18(Rank){FI_PROVIDER=nosuch} skipped",
            "EagerReceiveTest#T18(Rank){FI_PROVIDER=shm} passed",
            "GroupedReceiveTest#G10(Rank){FI_PROVIDER=nosuch} skipped",
            "GroupedReceiveTest#G10(Rank){FI_PROVIDER=shm} passed");
    assertThat(message(ran, "GroupedReceiveTest#G10(Rank){FI_PROVIDER=nosuch}")).contains("nosuch");
  }

  @Test
  void mpichRunsTheSameTests() {
    String mpirun = Natives.program("mpirun.mpich", "mpich").toString();

    Ran ran = suite(isorun(), "-t", "MpiTest#allReduce+sendRecv", "--mpirun", mpirun);

    assertThat(ran.exitedWith(0).verdicts())
        .containsExactly("MpiTest#allReduce(Rank) passed", "MpiTest#sendRecv(Rank) passed");
  }

  @Test
  void aFaultyPluginIsCaughtAndALimitedOneSkips() throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"),
        plugin("sound", "#G10,#T25", "FAULT=SOUND")
            + plugin("single", "#G2", "MAX_RECVS=1")
            + plugin("corrupts", "#G1", "FAULT=CORRUPTS_DATA")
            + plugin("tags", "#G10", "FAULT=IGNORES_TAGS")
            + plugin("sizes", "#G10", "FAULT=REPORTS_CAPACITY")
            + plugin("init", "#G1", "FAULT=FAILS_INIT"));

    Ran ran =
        suite(isorun(), "--config-file", "isorun.toml", "-t", "#G1,#G2,#G10,#T25").exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactlyInAnyOrder(
            "EagerReceiveTest#T25(Rank)@sound skipped",
            "GroupedReceiveTest#G1(Rank)@corrupts failed",
            "GroupedReceiveTest#G1(Rank)@init failed",
            "GroupedReceiveTest#G10(Rank)@sizes failed",
            "GroupedReceiveTest#G10(Rank)@sound passed",
            "GroupedReceiveTest#G10(Rank)@tags failed",
            "GroupedReceiveTest#G2(Rank)@single skipped");
    assertThat(message(ran, "EagerReceiveTest#T25(Rank)@sound")).contains("before their receives");
    assertThat(message(ran, "GroupedReceiveTest#G2(Rank)@single")).contains("maxRecvs = 1");
    assertThat(message(ran, "GroupedReceiveTest#G1(Rank)@corrupts")).contains("but byte 4095 is");
    assertThat(message(ran, "GroupedReceiveTest#G10(Rank)@tags")).contains("but holds message 0");
    assertThat(message(ran, "GroupedReceiveTest#G10(Rank)@sizes")).contains("the size reported");
  }

  /** A config that runs these tests on a stand-in plugin. */
  private String plugin(String name, String tests, String... macros) throws IOException {
    Path library =
        Natives.standIn(Files.createDirectory(directory.resolve(name)), "net_plugin", macros);
    return "[[config]]\nname = '%s'\ntest = '%s'\nenv = { ISORUN_NET_PLUGIN = '%s' }\n"
        .formatted(name, tests, library);
  }

  @Test
  void aPluginWithNcclsOwnLimitsPassesAndGetsAGpuContext() throws IOException {
    Files.writeString(
        directory.resolve("isorun.toml"),
        plugin("grouped", "EagerReceiveTest#T8+T15", "NCCL_LIMITS", "NEEDS_CONTEXT")
            + plugin("single", "#messageNumbersWrap", "NCCL_LIMITS", "MAX_RECVS=1"));

    Ran ran =
        suite(
            onStandInGpus(),
            "--config-file",
            "isorun.toml",
            "-t",
            "EagerReceiveTest#T8+T15,#messageNumbersWrap");

    assertThat(ran.exitedWith(0).verdicts()).hasSize(3).allMatch(each -> each.endsWith(" passed"));
  }

  private Isorun onStandInGpus(String... macros) throws IOException {
    Path vendor = Natives.standIn(directory, "vendor", macros);
    Files.createSymbolicLink(directory.resolve("libcudart.so"), vendor);
    Files.createSymbolicLink(directory.resolve("libnccl.so.2"), vendor);
    return isorun()
        .env("CUDA_VISIBLE_DEVICES", "0,1")
        .env("HIP_VISIBLE_DEVICES", null)
        .env("ISORUN_PLATFORM", "nvidia")
        .env("TMPDIR", directory.toString())
        .env("LD_LIBRARY_PATH", directory.toString());
  }

  /** This proves the scenarios' own code, and nothing about a GPU. */
  @Test
  void theGpuScenariosPassOnANonBlockingStandInAndNameIt() throws IOException {
    Isorun isorun = onStandInGpus().env("NCCL_COMM_BLOCKING", "0");
    String library = "NCCL 2.30.7 (" + directory;
    assertThat(series(isorun, "-t", "#gpus").values())
        .hasSize(7)
        .allMatch(printed -> printed.contains(library));

    Ran alone = suite(isorun, "-t", "OneGpuTest#sendRecvInAGroup").exitedWith(0);
    assertThat(alone.verdicts()).containsExactly("OneGpuTest#sendRecvInAGroup(Rank) passed");
    assertThat(stdoutOfRankZero(alone.test("OneGpuTest#sendRecvInAGroup(Rank)"))).contains(library);
  }

  @Test
  void aWrongByteOnOneRankIsAFailureThatNamesTheLibrary() throws IOException {
    Ran ran = suite(onStandInGpus("WRONG_RANK=1"), "-t", "TwoGpusTest#allReduce").exitedWith(1);

    assertThat(ran.verdicts()).containsExactly("TwoGpusTest#allReduce(Rank) failed");
    assertThat(message(ran, "TwoGpusTest#allReduce(Rank)"))
        .startsWith("rank 1 failed first: ")
        .contains("NCCL 2.30.7 (" + directory, "array contents differ at index [0]");
  }
}
