package dev.isorun.internal.cli;

import static dev.isorun.internal.cli.RankSuite.ofRanks;
import static dev.isorun.internal.cli.RankSuite.verdict;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The binaries of fixtures/gtest, built with the system's GoogleTest and Open MPI. */
class GoogleTestIT {
  private static final Path FIXTURE = Isorun.ROOT.resolve("fixtures/gtest");

  @TempDir static Path built;
  @TempDir Path directory;

  @BeforeAll
  static void compile() {
    Natives.library("libgtest.a", "libgtest-dev");
    Natives.program("g++", "g++");
    Natives.program("mpicxx.openmpi", "libopenmpi-dev");
    List.of(
            compile("g++", "verdicts_test"),
            compile("g++", "params_test"),
            compile("mpicxx.openmpi", "exchange_test"))
        .forEach(compiler -> compiler.await().exitedWith(0));
  }

  private static Isorun.Running compile(String compiler, String name) {
    return compile(compiler, name, built.resolve(name));
  }

  /** From the fixture's directory, so that messages have short file names. */
  private static Isorun.Running compile(String compiler, String name, Path binary) {
    String line = "cd \"$1\" && %s %s.cc -lgtest_main -lgtest -pthread -o \"$2\"";
    return Isorun.in(built)
        .startCommand(
            List.of(
                "sh",
                "-c",
                line.formatted(compiler, name),
                "sh",
                FIXTURE.toString(),
                binary.toString()));
  }

  @BeforeEach
  void link() throws IOException {
    for (String name : List.of("verdicts_test", "params_test", "exchange_test")) {
      Files.createSymbolicLink(directory.resolve(name), built.resolve(name));
    }
  }

  private Isorun isorun() {
    return Isorun.in(directory)
        .env("OMPI_MCA_btl", "self,vader")
        .env("OMPI_MCA_pml", "ob1")
        .env("OMPI_MCA_oob_tcp_if_include", "lo");
  }

  private Ran isorun(String line) {
    return isorun().run(line.split(" +"));
  }

  private void config(String text) throws IOException {
    Files.writeString(directory.resolve("isorun.toml"), text);
  }

  @Test
  void aPassIsReusedOnlyWithTheSameArguments() throws IOException {
    List<Integer> reused = new ArrayList<>();
    for (String argument : List.of("a", "a", "b")) {
      config("[[gtest]]\nname = 'v'\ncommand = ['./verdicts_test', '%s']".formatted(argument));
      Ran ran = isorun("run --affected -t Ends#Passes").exitedWith(0);
      reused.add(ran.results().at("/summary/reused").asInt());
    }
    assertThat(reused).containsExactly(0, 1, 0);
  }

  /** By id: the status and the first line of the message. */
  private static Map<String, String> verdicts(Ran ran) {
    Map<String, String> verdicts = new TreeMap<>();
    ran.results()
        .get("tests")
        .forEach(
            test ->
                verdicts.put(
                    test.get("id").asText(), verdict(test).lines().findFirst().orElseThrow()));
    return verdicts;
  }

  @Test
  void eachWayToEndHasItsVerdictPerCaseAndPerSuiteWhateverTheShellSets() throws IOException {
    Files.copy(FIXTURE.resolve("verdicts_test.cc"), directory.resolve("verdicts_test.cc"));
    Isorun isorun =
        isorun()
            .env("GTEST_REPEAT", "0")
            .env("GTEST_FILTER", "Nothing")
            .env("GTEST_TOTAL_SHARDS", "2")
            .env("GTEST_BREAK_ON_FAILURE", "1")
            .env("GTEST_ALSO_RUN_DISABLED_TESTS", "1")
            .env("GITHUB_ACTIONS", "true");
    for (String isolation : List.of("method", "class")) {
      Files.deleteIfExists(directory.resolve("tried"));

      Ran ran =
          isorun
              .run(
                  ("run --gtest verdicts_test --exclude Slow --retries 1 --isolation " + isolation)
                      .split(" "))
              .exitedWith(1);

      assertThat(verdicts(ran).entrySet().stream().map(Object::toString))
          .containsExactly(
              "AbortDeathTest#Dies=passed",
              "BrokenSetUp#Case=failed verdicts_test.cc:40: Failed",
              "BrokenTearDown#Case=failed verdicts_test.cc:45: Failed",
              "Ends#DISABLED_IsOff=skipped disabled",
              "Ends#ExitsWithZeroAfterFailing=crashed the process exited with code 0 in the middle of its run, after a failure at verdicts_test.cc:21: Expected equality of these values:",
              "Ends#Fails=failed verdicts_test.cc:16: Expected equality of these values:",
              "Ends#GetsASignal=crashed killed by SIGSEGV (exit code 139)",
              "Ends#NotDISABLED_Runs=passed",
              "Ends#Passes=passed",
              "Ends#Skips=skipped verdicts_test.cc:17: no device",
              "Flaky#PassesTheSecondTime=flaky",
              "Late#CrashesAfterAllTests=crashed after its cases had ended: killed by SIGABRT (exit code 134)",
              "Typed/0#HasASize=passed");
      assertThat(ran.test("Ends#Passes").get("pid").equals(ran.test("Ends#Skips").get("pid")))
          .isEqualTo(isolation.equals("class"));
      assertThat(ran.test("Ends#Skips").get("stdout").asText())
          .contains("no device")
          .doesNotContain("Ends.Passes (");
      assertThat(ran.out() + ran.err()).contains("::error file=verdicts_test.cc,line=16,");
    }
  }

  @Test
  void aCaseThatDidNotRunNeverPasses() throws IOException {
    config(
        """
        gtest = "verdicts_test"
        config = [
          { name = "fails", test = "Ends.Passes", env = { GLOBAL = "fails" } },
          { name = "skips", test = "Ends.Passes", env = { GLOBAL = "skips" } },
          { name = "forgets", test = "Ends.Fails", env = { GLOBAL = "forgets" } },
          { name = "never", test = "Ends.Passes", env = { GTEST_REPEAT = "0" } },
          { name = "shard", test = "Ends.Passes", env = { GTEST_TOTAL_SHARDS = "2", GTEST_SHARD_INDEX = "1" } },
        ]
        """);

    Map<String, String> verdicts = verdicts(isorun("run -t Ends.Passes,Ends.Fails").exitedWith(1));

    assertThat(verdicts).hasSize(5);
    assertThat(verdicts.get("Ends#Passes@fails"))
        .startsWith("failed verdicts_test.cc:59: Expected");
    assertThat(verdicts.get("Ends#Passes@skips"))
        .isEqualTo("skipped verdicts_test.cc:58: no GPU here");
    assertThat(verdicts.get("Ends#Fails@forgets")).startsWith("failed verdicts_test.cc:16");
    assertThat(verdicts.get("Ends#Passes@never")).startsWith("failed GoogleTest wrote no report");
    assertThat(verdicts.get("Ends#Passes@shard"))
        .startsWith("failed GoogleTest did not run this case");
  }

  @Test
  void aMisspeltFilterOrFlagIsAnError() throws IOException {
    isorun("run --gtest params_test -t Protocol.IsKnwn").exitedWith(4);
    config("[[gtest]]\ncommand = './params_test --gtest_filter=Protocl.*'");
    assertThat(isorun("run").exitedWith(2).err()).contains("has no cases");
    config("[[gtest]]\ncommand = './params_test --gtest_nosuch'");
    assertThat(isorun("run").exitedWith(3).err()).contains("wrote no list");
    config("[[program]]\nname = 'opaque'\ncommand = './params_test'");
    assertThat(isorun("audit").exitedWith(4).err()).contains("nothing to audit", "--gtest");
  }

  @Test
  void aRankThatSkipsWhileItsPeerWaitsEndsTheCaseWithItsReason() {
    Natives.program("gdb", "gdb");
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    assumeFalse(
        Files.exists(yama) && !Isorun.read(yama).equals("0\n"),
        "this kernel keeps gdb from attaching");

    Ran ran =
        isorun(
                "run --gtest exchange_test --ranks 2 --launcher mpi --mpirun mpirun.openmpi -e DEMO_ONE_DEVICE=1 --timeout 1m")
            .exitedWith(1);

    assertThat(verdict(ran.test("Exchange#SwapsRanks")))
        .startsWith(
            "failed rank 1 failed first: it skipped, and left rank 0 waiting in MPI_Sendrecv")
        .endsWith("no device left");
  }

  /** The file is what CMake writes for add_test and gtest_discover_tests. */
  @Test
  void theBinariesOfCTestRunCaseByCaseWithTheirProperties() throws IOException {
    Natives.program("ctest", "cmake");
    Files.writeString(
        directory.resolve("CTestTestfile.cmake"),
        """
        add_test(whole ./params_test)
        add_test(x.Protocol.IsKnown ./params_test --gtest_filter=Protocol.IsKnown)
        set_tests_properties(x.Protocol.IsKnown PROPERTIES ENVIRONMENT DEMO_PROTO=X WILL_FAIL ON)
        add_test(Ends.Skips ./verdicts_test --gtest_filter=Ends.Skips)
        add_test(Ends.Gone ./verdicts_test --gtest_filter=Ends.Gone)
        add_test(stale ./verdicts_test --gtest_filter=Ends.Renamed)
        set_tests_properties(stale PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
        add_test("Ends#Skips" false)
        add_test(Ends.Passes ./verdicts_test --gtest_filter=Ends.Passes)
        set_tests_properties(Ends.Passes PROPERTIES FAIL_REGULAR_EXPRESSION RUN)
        add_test(early ./verdicts_test --gtest_filter=Ends.ExitsWithZeroAfterFailing)
        add_test(ranks mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 ./exchange_test)
        add_test(crowded mpirun.openmpi --allow-run-as-root -n 2 ./exchange_test)
        set_tests_properties(crowded PROPERTIES ENVIRONMENT OMPI_MCA_orte_set_default_slots=1)
        """);

    Ran ran = isorun("run --exclude Widths/*").exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactly(
            "Ends#ExitsWithZeroAfterFailing crashed",
            "Ends#Renamed failed",
            "Ends#Skips failed",
            "Exchange#SwapsRanks passed",
            "crowded failed",
            "verdicts_test::Ends#Gone skipped",
            "verdicts_test::Ends#Passes failed",
            "verdicts_test::Ends#Skips skipped",
            "whole::ChunkSize#FollowsTheVariable passed",
            "whole::Defaults#ChunkSizeIs128K passed",
            "whole::Protocol#IsKnown passed",
            "x::Protocol#IsKnown passed");
    assertThat(ran.test("Exchange#SwapsRanks").get("ranks")).hasSize(2);
    assertThat(isorun("run -t whole --isolation none").exitedWith(1).out())
        .contains("4 passed, 1 failed");
    assertThat(isorun("run -t early").exitedWith(1).tests()).hasSize(1);
    assertThat(isorun("bisect Defaults.ChunkSizeIs128K").exitedWith(1).out())
        .contains("passes alone and fails after whole::ChunkSize#FollowsTheVariable");
  }

  @Test
  void underCTestARankLastsWhileItsChildHoldsTheOutput() throws IOException {
    Natives.program("mpicxx.mpich", "libmpich-dev");
    compile("mpicxx.mpich", "exchange_test", directory.resolve("with_mpich")).await().exitedWith(0);
    Natives.program("ctest", "cmake");
    Files.writeString(
        directory.resolve("CTestTestfile.cmake"),
        """
        foreach(name late holds daemon)
          add_test(${name} mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 ./exchange_test)
        endforeach()
        set_tests_properties(late PROPERTIES FAIL_REGULAR_EXPRESSION ERROR
          ENVIRONMENT "DEMO_AFTERWARDS=(sleep 1 && echo ERROR) &")
        set_tests_properties(holds PROPERTIES TIMEOUT 5 ENVIRONMENT
          "DEMO_AFTERWARDS=env -i setsid sh -c 'echo $$ >pid && exec sleep 60' &")
        foreach(name skips inherits)
          add_test(${name} mpirun.mpich -n 2 ./with_mpich)
        endforeach()
        set_tests_properties(inherits PROPERTIES TIMEOUT 3
          ENVIRONMENT "DEMO_AFTERWARDS=sleep 20 >/dev/null 2>&1 &")
        set_tests_properties(skips PROPERTIES SKIP_REGULAR_EXPRESSION LATER
          ENVIRONMENT "DEMO_AFTERWARDS=(sleep 1 && echo LATER) & false")
        set_tests_properties(daemon PROPERTIES
          ENVIRONMENT "DEMO_AFTERWARDS=sleep 60 >/dev/null 2>&1 &")
        """);

    // The script that ends a rank's children must not take a part of a date for a pid.
    assertThat(
            isorun().env("TIME_STYLE", "+a/b/c/d").run("run", "-j", "6").exitedWith(1).verdicts())
        .containsExactly(
            "daemon::Exchange#SwapsRanks passed",
            "holds::Exchange#SwapsRanks timedOut",
            "inherits::Exchange#SwapsRanks timedOut",
            "late::Exchange#SwapsRanks failed",
            "skips::Exchange#SwapsRanks skipped");
    assertThat(Isorun.isAlive(Long.parseLong(Isorun.read(directory.resolve("pid")).strip())))
        .isFalse();
  }

  @Test
  void aTableRunsInItsDirectory() throws IOException {
    Files.createFile(Files.createDirectory(directory.resolve("data")).resolve("tried"));
    config(
        """
        gtest = [{ command = "./verdicts_test", directory = "data" }]
        program = [{ name = "finds", command = "test -e tried", directory = "data" }]
        """);

    assertThat(isorun("run -t Flaky,finds").exitedWith(0).verdicts())
        .containsExactly("Flaky#PassesTheSecondTime passed", "finds passed");
  }

  @Test
  void aTimeoutShowsNativeStacks() {
    Natives.program("gdb", "gdb");
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    assumeFalse(
        Files.exists(yama) && Isorun.read(yama).matches("[23]\n"),
        "this kernel lets no process allow gdb to attach");

    Ran ran = isorun("run --gtest verdicts_test -t Slow --timeout 3s").exitedWith(1);

    assertThat(verdict(ran.test("Slow#Hangs"))).isEqualTo("timedOut timed out after 3s");
    assertThat(ran.test("Slow#Hangs").get("stackTrace").asText()).contains("WaitForEver");
  }

  @Test
  void runsUnderAMatrixAndMpirunAndAFailedRankIsNoTimeout() throws IOException {
    Files.copy(FIXTURE.resolve("isorun.toml"), directory.resolve("isorun.toml"));
    String mpi = " --launcher mpi --mpirun mpirun.openmpi -j 4";

    Ran ran =
        isorun("run -t Exchange,Widths/*.*/1 --matrix DEMO_WRONG_RANK=<unset>,0,1" + mpi)
            .exitedWith(1);

    String failure = " failed first: exchange_test.cc:20: Expected equality of these values:";
    assertThat(verdicts(ran))
        .hasSize(6)
        .containsEntry("params::Widths/Alignment#DividesAPage/1{DEMO_WRONG_RANK=0}", "passed")
        .containsEntry("exchange::Exchange#SwapsRanks{DEMO_WRONG_RANK=<unset>}", "passed")
        .containsEntry(
            "exchange::Exchange#SwapsRanks{DEMO_WRONG_RANK=0}", "failed rank 0" + failure)
        .containsEntry(
            "exchange::Exchange#SwapsRanks{DEMO_WRONG_RANK=1}", "failed rank 1" + failure);
    assertThat(verdicts(isorun("run --module exchange").exitedWith(0)).values())
        .singleElement()
        .asString()
        .startsWith("skipped needs an MPI launcher");
    String mpich = Natives.program("mpirun.mpich", "mpich").toString();
    assertThat(isorun("run --module exchange --launcher mpi --mpirun " + mpich).exitedWith(3).err())
        .contains("is linked with Open MPI, but mpirun is MPICH's");
  }

  @Test
  void ranksSeeAllOfTheirTestsGpusAndTheResultNamesItsLibrary() throws IOException {
    Path rccl =
        Files.move(Natives.standIn(directory, "vendor"), directory.resolve("librccl.so.1.0.7"));
    Files.createSymbolicLink(directory.resolve("librccl.so"), rccl);
    Files.writeString(directory.resolve("main.c"), "int main(void) { return 0; }");
    isorun()
        .startCommand(
            List.of("cc", "main.c", "-L.", "-Wl,--no-as-needed", "-lrccl", "-o", "linked"))
        .await()
        .exitedWith(0);
    config(
        """
        [[gtest]]
        command = ["sh", "-c", 'printf "[$HIP_VISIBLE_DEVICES]" >&2; exec ./exchange_test "$@"', "sh"]
        ranks = 2
        gpus = 1

        [[config]]
        name = "default"

        [[config]]
        name = "own"
        gpu-visibility = "own"

        [[program]]
        name = "linked"
        command = "./linked"
        env = { LD_LIBRARY_PATH = "." }
        """);

    Ran ran =
        isorun()
            .env("CUDA_VISIBLE_DEVICES", null)
            .env("HIP_VISIBLE_DEVICES", null)
            .run("run", "--gpus", "4,5,6", "--launcher", "mpi", "--mpirun", "mpirun.openmpi")
            .exitedWith(0);

    assertThat(ofRanks(ran.test("Exchange#SwapsRanks@default"), "stderr")).containsOnly("[4,5]");
    assertThat(ofRanks(ran.test("Exchange#SwapsRanks@own"), "stderr"))
        .containsExactly("[4]", "[5]");
    assertThat(ran.test("linked").get("stderr").asText())
        .isEqualTo("isorun: librccl.so is " + rccl.toRealPath() + "\n");
  }

  @Test
  void bisectAndAuditNameThePolluterAlsoWhereItIsListedLater() {
    String first = "ChunkSize#FollowsTheVariable";
    String second = "Defaults#ChunkSizeIs128K";

    assertThat(isorun("bisect Defaults.ChunkSizeIs128K --gtest params_test").exitedWith(1).out())
        .contains(second + " passes alone and fails after " + first);
    assertThat(isorun("audit --gtest params_test --seed 1").exitedWith(1).out())
        .contains(
            second + " passes alone and fails after " + first,
            first + " passes alone and fails after " + second,
            "2 order-dependent");
    assertThat(
            isorun("repro %s --after %s --gtest params_test".formatted(first, second))
                .exitedWith(1)
                .out())
        .containsSubsequence("PASS " + second, "FAIL " + first)
        .doesNotContain("warning");
  }

  /** Among death tests, ordinary suites and typed ones, which are all shuffled differently. */
  @Test
  void afterGivesTheOrderThatWasAskedFor() {
    List<String> order = List.of("Typed/0.HasASize", "Ends.NotDISABLED_Runs", "Ends.Passes");
    List<String> line = new ArrayList<>(List.of("repro", order.get(2), "--gtest", "verdicts_test"));
    line.addAll(
        List.of("--after", "AbortDeathTest", "--after", order.get(0), "--after", order.get(1)));

    Ran ran = isorun().run(line.toArray(String[]::new)).exitedWith(0);

    assertThat(ran.out())
        .containsSubsequence(order.stream().map(name -> "[ RUN      ] " + name).toList());
  }

  @Test
  void shardsAddUpAndRerunAndReproFindTheFailure() {
    String run =
        "run --gtest params_test --gtest verdicts_test -t params_test::*,Typed/0.* -e DEMO_PROTO=X";
    List<String> ids = new ArrayList<>();
    for (String shard : List.of("1/2", "2/2")) {
      ids.addAll(verdicts(isorun(run + " --shard " + shard)).keySet());
    }
    assertThat(ids).hasSize(6).doesNotHaveDuplicates().contains("verdicts_test::Typed/0#HasASize");

    isorun(run).exitedWith(1);

    assertThat(verdicts(isorun("rerun").exitedWith(1)))
        .containsOnlyKeys("params_test::Protocol#IsKnown");
    assertThat(isorun("repro Protocol.IsKnown").exitedWith(1).out()).contains("no protocol X");
    assertThat(isorun("repro Protocol.IsKnown --print").exitedWith(0).out())
        .contains("DEMO_PROTO=X", "params_test --gtest_filter=Protocol.IsKnown)");
  }
}
