package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.suites.tuning.CaseFile;
import dev.isorun.internal.suites.tuning.TuningCase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code run --suite tuning} and {@code tune --cases}. */
class TuningSuiteIT {
  private static final String CASES =
      """
      {"cases": [
        {"name": "small job", "calls": [
          {"function": "setPxn", "arch": "gfx942", "ranks": 8, "expect": {"pxnDisable": 1}}]},
        {"name": "large", "calls": [
          {"function": "setPxn", "arch": "gfx942", "ranks": 64, "expect": {"pxnDisable": 0}}]},
        {"name": "wrong", "env": {"RCCL_OVERRIDE_PROTO": "LL"}, "calls": [
          {"function": "overrideProtocol", "algorithm": "Ring", "expect": {"protocol": "Simple"}}]}]}
      """;

  @TempDir Path directory;

  private Isorun inAHostileShell() {
    return Isorun.in(directory)
        .env("NCCL_PROTO", "^LL128")
        .env("NCCL_THREAD_THRESHOLDS", "1 1 1")
        .env("NCCL_PXN_DISABLE", "1")
        .env("NCCL_P2P_NET_CHUNKSIZE", "7")
        .env("RCCL_OVERRIDE_PROTO", "nonsense")
        .env("RCCL_OVERRIDE_ALGO", "Tree")
        .env("RCCL_DISABLE_REDUCE_COPY_PIPELINING", "1")
        .env("HSA_NO_SCRATCH_RECLAIM", "1");
  }

  @Test
  void everyCasePassesInAJvmOfItsOwnFromTheJarAlone() throws IOException {
    Files.writeString(directory.resolve("rccl.conf"), "NCCL_MAX_NCHANNELS=1\nNCCL_PROTO=LL\n");

    Ran ran =
        inAHostileShell()
            .env("NCCL_CONF_FILE", "rccl.conf")
            .runCopy("run", "--suite", "tuning")
            .exitedWith(0);

    List<TuningCase> cases = CaseFile.bundled();
    assertThat(ran.verdicts())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            cases.stream().map(each -> "TuningTest#cases@" + each.name() + " passed").toList());
    assertThat(ran.distinctPids()).isEqualTo(cases.size());
  }

  /** Only cases that have the same variables, so that the shared JVM is all that differs. */
  @Test
  void theSameBodiesFailInOneJvm() throws IOException {
    Files.writeString(
        directory.resolve("SharedTest.java"),
        """
        import dev.isorun.api.*;
        import dev.isorun.internal.suites.tuning.CaseFile;
        import java.util.Set;
        import java.util.stream.Stream;

        class SharedTest {
          @TestConfigs
          static Stream<TestConfig> cases() {
            return CaseFile.bundled().stream()
                .filter(each -> each.env().keySet().equals(Set.of("NCCL_DEBUG", "NCCL_DEBUG_SUBSYS")))
                .map(each -> TestConfig.of(each.name(), () -> each.check()));
          }
        }
        """);
    String libraries =
        Fixtures.jupiter()
            + File.pathSeparator
            + Fixtures.jars("isorun-(api|tuning|fork)|jackson-core");
    Path classes = Fixtures.compile(directory, directory.resolve("classes"), libraries);
    String classPath = classes + File.pathSeparator + libraries;

    Ran ran =
        Isorun.in(directory)
            .env("NCCL_DEBUG", "TRACE")
            .env("NCCL_DEBUG_SUBSYS", "ALL")
            .run("run", "--class-path", classPath, "--isolation", "none")
            .exitedWith(1);

    assertThat(ran.distinctPids()).isOne();
    assertThat(ran.tests().values())
        .filteredOn(test -> !test.get("status").asText().equals("passed"))
        .isNotEmpty()
        .allSatisfy(test -> assertThat(test.get("message").asText()).contains("expected: <"));
  }

  @Test
  void aTableOfCasesIsReportedLikeARun() throws IOException {
    Files.writeString(directory.resolve("my cases.json"), CASES);

    Ran ran =
        inAHostileShell()
            .run("tune", "--cases", "my cases.json", "--json", "out.json")
            .exitedWith(1);

    JsonNode results = Ran.json(directory.resolve("out.json"));
    assertThat(Ran.verdicts(results))
        .containsExactly("large passed", "small job passed", "wrong failed");
    assertThat(ran.distinctPids()).isEqualTo(3);
    assertThat(ran.out() + ran.err())
        .contains(
            "my cases.json:7: call 1, overrideProtocol: protocol expected: <Simple> but was: <LL>")
        .doesNotContain("at dev.isorun");

    Ran again = Isorun.in(directory).run("rerun").exitedWith(1);
    assertThat(again.verdicts()).contains("wrong failed");
  }

  @Test
  void anUnknownKeyInATableIsAnError() throws IOException {
    Files.writeString(
        directory.resolve("cases.json"), CASES.replace("\"ranks\": 64", "\"rank\": 64"));

    Ran ran = Isorun.in(directory).run("tune", "--cases", "cases.json").exitedWith(2);

    assertThat(ran.err()).contains("cases.json:5:", "'rank'", "ranks");
  }
}
