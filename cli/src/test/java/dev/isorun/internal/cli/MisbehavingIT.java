package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.isorun.internal.fork.model.LogSlice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that a test does can hurt the run. */
class MisbehavingIT {
  @TempDir Path directory;

  private Ran run(String... args) {
    return Isorun.in(directory).on("misbehaving", "run", args);
  }

  private static String text(Ran ran, String id, String field) {
    return ran.test(id).get(field).asText();
  }

  @ParameterizedTest
  @CsvSource({"method, clone", "class, clone", "class, fresh"})
  void everyDeathIsChargedToItsTestAndTheOthersRun(String isolation, String start)
      throws IOException {
    Ran ran =
        run(
            "-t",
            "Dies*",
            "--isolation",
            isolation,
            "--start",
            start,
            "-j",
            "8",
            "--jvm-arg",
            "-Xmx32m");

    assertThat(ran.exitedWith(1).verdicts())
        .containsExactly(
            "DiesAfterwardsTest#passes failed",
            "DiesInSetUpTest#first crashed",
            "DiesInSetUpTest#second crashed",
            "DiesMidwayTest#series(int)[1] passed",
            "DiesMidwayTest#series(int)[2] crashed",
            "DiesMidwayTest#series(int)[3] passed",
            "DiesMidwayTest#tree[1][1] crashed",
            "DiesMidwayTest#tree[1][2] passed",
            "DiesMidwayTest#tree[2] passed",
            "DiesTest#aPasses passed",
            "DiesTest#exitsWithZero crashed",
            "DiesTest#halts crashed",
            "DiesTest#isKilled crashed",
            "DiesTest#leaksHeap failed",
            "DiesTest#segfaults crashed",
            "DiesTest#throwsOutOfMemory failed",
            "DiesTest#zPasses passed");
    assertThat(text(ran, "DiesTest#exitsWithZero", "message")).contains("System.exit(0)");
    assertThat(text(ran, "DiesTest#exitsWithZero", "stackTrace"))
        .contains("DiesTest.exitsWithZero(");
    assertThat(text(ran, "DiesTest#exitsWithZero", "stdout")).isEqualTo("last words");
    assertThat(text(ran, "DiesTest#halts", "exitCode")).isEqualTo("0");
    assertThat(text(ran, "DiesTest#isKilled", "signal")).isEqualTo("SIGKILL");
    assertThat(text(ran, "DiesTest#leaksHeap", "message")).contains("OutOfMemoryError");
    assertThat(text(ran, "DiesTest#throwsOutOfMemory", "message")).contains("out of memory");
    assertThat(text(ran, "DiesAfterwardsTest#passes", "exitCode")).isEqualTo("5");
    assertThat(text(ran, "DiesTest#segfaults", "signal")).isEqualTo("SIGSEGV");
    String crashLog = text(ran, "DiesTest#segfaults", "message").replaceFirst(".*; see ", "");
    assertThat(Path.of(crashLog)).startsWith(directory.resolve(".isorun")).isNotEmptyFile();
    assertThat(directory.toFile().list()).containsExactly(".isorun");
    assertThat(ran.out()).contains("isorun repro 'com.example.DiesTest#segfaults'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"clone", "fresh"})
  void aHangGetsAThreadDumpAndItsProcessesAreEnded(String start) {
    Ran ran = run("-t", "HangsTest", "--start", start, "--timeout", "5s", "-j", "3").exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactly(
            "HangsTest#deadlocks timedOut",
            "HangsTest#spins timedOut",
            "HangsTest#waitsForChildren timedOut");
    assertThat(text(ran, "HangsTest#deadlocks", "message"))
        .isEqualTo("timed out after 5s in a deadlock");
    assertThat(text(ran, "HangsTest#deadlocks", "stdout")).isEqualTo("before\n");
    assertThat(text(ran, "HangsTest#deadlocks", "stackTrace"))
        .startsWith("\"main\" BLOCKED")
        .contains("held by \"other\"");
    assertThat(ran.out())
        .containsPattern("SLOW .*HangsTest#deadlocks")
        .contains("HangsTest.spins(");
    assertThat(children(ran)).hasSize(2).noneMatch(Isorun::isAlive);
  }

  @ParameterizedTest
  @ValueSource(strings = {"clone", "fresh"})
  void whatAPassingTestLeavesIsEndedWithAWarning(String start) {
    Ran ran = run("-t", "LeavesTest", "--start", start, "-j", "4").exitedWith(0);

    assertThat(ran.verdicts()).hasSize(4).allMatch(verdict -> verdict.endsWith(" passed"));
    assertThat(ran.test("LeavesTest#aThread").get("warnings").toString())
        .contains("forgotten")
        .doesNotContain("managed");
    assertThat(ran.test("LeavesTest#aHook").get("warnings").toString()).contains("shutdown hook");
    assertThat(ran.test("LeavesTest#aChild").get("warnings").toString()).contains("sleep 600");
    assertThat(children(ran)).hasSize(4).noneMatch(Isorun::isAlive);
  }

  private static List<Long> children(Ran ran) {
    return Pattern.compile("child=(\\d+)")
        .matcher(ran.results().get("tests").toString())
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .toList();
  }

  @Test
  void streamsCanBeClosedReplacedAndFilledWithAnything() throws Exception {
    Ran ran =
        Isorun.in(directory)
            .inOwnProcess()
            .on(
                "misbehaving",
                "run",
                "-t",
                "StreamsTest",
                "--jvm-arg",
                "-verbose:gc",
                "--junit-xml",
                "out.xml",
                "--json",
                "-");

    assertThat(ran.exitedWith(1).verdicts())
        .filteredOn(v -> !v.endsWith("passed"))
        .containsExactly("StreamsTest#isOdd failed");
    assertThat(
            new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(ran.out()))
        .isEqualTo(ran.results());
    assertThat(text(ran, "StreamsTest#forgesEvents", "stdout")).contains("{\"status\":\"failed\"}");
    assertThat(text(ran, "StreamsTest#replacesOut", "stdout")).contains("still open");
    assertThat(text(ran, "StreamsTest#letsAChildReopenThem", "stderr"))
        .isEqualTo("seed\none\ntwo\n");
    String kept = ran.err().replaceFirst("(?s).*its temporary files: (\\S+).*", "$1");
    assertThat(directory.resolve(kept).resolve("evidence")).hasContent("x");
    assertThat(text(ran, "StreamsTest#isOdd", "stdout")).contains("\0\\xff\\xc3\n", "]]> é");
    assertThat(text(ran, "StreamsTest#isOdd", "message")).isEqualTo("\0 \033 \uFFFE \\uD800 ]]> é");
    String xml =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(directory.resolve("out.xml").toFile())
            .getDocumentElement()
            .getTextContent();
    assertThat(xml).containsIgnoringCase("\\u0000 \\u001B \\uFFFE \\uD800 ]]> é");
    assertThat(ran.err()).doesNotContain("\033", "\0");
  }

  /** The heap would be full if the runner kept a kilobyte of each result. */
  @Test
  void theRunnersMemoryDoesNotGrowWithOutputOrResults() throws IOException {
    Ran ran =
        Isorun.in(directory).runnerArg("-Xmx32m").on("misbehaving", "run", "-q", "-t", "FloodTest");

    JsonNode results = ran.exitedWith(0).results();
    assertThat(results.at("/summary/passed").asInt()).isEqualTo(25_001);
    JsonNode flood = results.at("/tests/0");
    long omitted = (272L << 20) + "headtail".length() - 2 * LogSlice.KEPT_BYTES;
    assertThat(flood.get("stdout").asText())
        .startsWith("headx")
        .endsWith("xtail")
        .contains(omitted + " bytes omitted");
    String log = results.get("forks").get(flood.get("fork").asInt()).at("/files/0").asText();
    assertThat(Files.size(directory.resolve(log))).isBetween(255L << 20, 256L << 20);
  }
}
