package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of culprit and of state, in fixtures/polluted. {@link AuditIT} has two more. */
class BisectIT {
  @TempDir Path directory;

  private Ran bisect(String id, String suspects, String... more) {
    Stream<String> args = Stream.of("bisect", id, "-t", suspects, "-j", "2", "--json", "f.json");
    return Polluted.in(directory).run(Stream.concat(args, Stream.of(more)).toArray(String[]::new));
  }

  private JsonNode findings() {
    return Polluted.findings(directory.resolve("f.json"));
  }

  @Test
  void aLaterPolluterBetweenTwoCleanersIsFoundAmongFiftyBystanders() {
    Ran ran = bisect("AssertsDefaultTest#levelIsZero", "polluted.crowd.*", "--html", "f.html");

    assertThat(ran.exitedWith(1).out().lines())
        .containsExactly(
            "AssertsDefaultTest#levelIsZero passes alone and fails after SetsLevelTest#raises",
            "  failure: expected: <0> but was: <5>",
            "  polluted.crowd.AssertsDefaultTest.level   0 -> 5   (restoring it makes the test pass)",
            "    changed at polluted.crowd.SetsLevelTest.raises(SetsLevelTest.java:18)",
            "  cure: SetsLevelTest#clears already resets it, at polluted.crowd.SetsLevelTest.clears(SetsLevelTest.java:12)",
            "  isorun repro 'polluted.crowd.AssertsDefaultTest#levelIsZero' --after 'polluted.crowd.SetsLevelTest#raises'");
    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim AssertsDefaultTest#levelIsZero [SetsLevelTest#raises]");
    assertThat(ran.err()).contains("levelIsZero: naming the state");
    // Exactly how many depends on which of two trials ends first. SearchTest has the bound.
    assertThat(Integer.parseInt(ran.err().replaceFirst("(?s).*\n(\\d+) forks in.*", "$1")))
        .as("the forks, against one for each bystander")
        .isLessThan(50);
    assertThat(Isorun.read(directory.resolve("f.html")))
        .contains("polluted.crowd.SetsLevelTest#raises", "polluted.crowd.AssertsDefaultTest.level");
  }

  /** The fixture halts its JVM if the walk runs its code, and passes if the JDK is opened to it. */
  @Test
  void statesThatOnlyMatterTogetherAreNamedWithoutTheNoise() {
    Ran ran =
        bisect(
                "VictimTest#needsTwoThingsUnchanged",
                "polluted.kinds.*",
                "-Duser.language=de",
                "-Duser.country=CH",
                "-Duser.timezone=UTC")
            .exitedWith(1);

    assertThat(Polluted.state(findings().get(0)))
        .containsExactlyInAnyOrder(
            "Statics.INSTANCE INSTANCE.size 0 -> 3 noEffect",
            "property:app.password - unset -> *** noEffect");
    assertThat(ran.out()).doesNotContain("not-for-reports");

    // The options of the search travel with the printed command.
    String line = findings().get(0).get("repro").asText();
    assertThat(Polluted.paste(Isorun.in(directory), line + " --print").exitedWith(0).out())
        .contains("-Duser.country=CH");
  }

  @Test
  void aValueCachedOnFirstUseIsNamed() {
    bisect("LimitTest#hasADefault", "LimitTest").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim LimitTest#hasADefault [LimitTest#honoursTheProperty]");
    assertThat(Polluted.state(findings().get(0)))
        .containsExactly("LimitTest$Limits.MAX MAX 10 -> 1 confirmed");
  }

  @Test
  void stateThatNoFieldReachesHasACulpritAndNoName() {
    Ran ran = bisect("DriverTest#findsItClear", "DriverTest").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim DriverTest#findsItClear [DriverTest#setsARegister]");
    assertThat(Polluted.state(findings().get(0))).isEmpty();
    assertThat(ran.out()).contains("the state was not found");
  }

  @Test
  void aClassWhoseInitializerHasFailedIsNamedThoughItCannotBeRestored() {
    bisect("ConfigTest#hasADefault", "polluted.initializer.*").exitedWith(1);

    assertThat(Polluted.state(findings().get(0)))
        .containsExactly(
            "class:polluted.initializer.ConfigTest$Config - not initialized -> initializer failed notRestorable");
  }

  @Test
  void aTestThatBreaksItsSecondRunIsItsOwnCulprit() {
    bisect("TallyTest#countsFromZero", "TallyTest").exitedWith(1);

    JsonNode finding = findings().get(0);
    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim TallyTest#countsFromZero [TallyTest#countsFromZero]");
    assertThat(Polluted.state(finding)).containsExactly("TallyTest.count count 0 -> 1 confirmed");
    assertThat(finding.get("failure").asText()).isEqualTo("expected: <1> but was: <2>");
    assertThat(finding.get("cures").get(0).asText()).contains("TallyTest.resetCount()");
    assertThat(directory.resolve("reset-was-called")).doesNotExist();
  }

  @Test
  void aLogHandlerThatKeepsAnOldStreamIsNamed() {
    bisect("CaptureTest#water", "CaptureTest").exitedWith(1);
    assertThat(Polluted.state(findings().get(0)))
        .containsExactly(
            "logger:ROOT handlers[ConsoleHandler] the test's System.err -> an earlier System.err confirmed");
  }

  @Test
  void aTestThatFollowsIdentityHashCodesBlamesNoOne() {
    Ran ran = bisect("ColorsTest#hashesAsAtFirst", "ColorsTest").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("incidental ColorsTest#hashesAsAtFirst []");
    assertThat(ran.out()).contains("no particular test is at fault", "identity hash codes");
  }

  @Test
  void thePartnerOfAFailureBesideAnotherForkIsFoundFromTheLastRun() throws Exception {
    // The fixture binds 127.0.0.2. While this socket is open, nothing else is given its port.
    try (ServerSocket reserved = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      findsThePartnerOnPort(reserved.getLocalPort());
    }
  }

  private void findsThePartnerOnPort(int port) throws IOException {
    String property = "-Dport=" + port;
    String run = "run -t polluted.beside.* -j 2 --overlap-at all " + property;
    Polluted.in(directory).run(run.split(" ")).exitedWith(1);

    Ran ran = bisect("PortTest#binds", "polluted.beside.*", property).exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("concurrent PortTest#binds [PortTest#holds]");
    assertThat(ran.out()).contains("socket:127.0.0.2:" + port).doesNotContain("file:");
    String cure = findings().get(0).get("cures").get(0).asText();
    Path config = directory.resolve("isorun.toml");
    Files.writeString(config, Isorun.read(config) + cure.substring(cure.indexOf("[[")));
    Isorun.in(directory).run(run.split(" ")).exitedWith(0);
  }

  @Test
  void aFileInTheTemporaryDirectoryIsExternal() {
    Ran ran = bisect("OutsideTest#findsNoLock", "OutsideTest#*Lock").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("external OutsideTest#findsNoLock [OutsideTest#leavesALock]");
    assertThat(ran.out())
        .contains(
            "even from another JVM",
            "file:${java.io.tmpdir}/app.lock   absent -> 0 bytes   (restoring it makes the test pass)",
            "changed at polluted.outside.OutsideTest.leavesALock(");
  }

  @Test
  void aFileThatStaysInTheProjectIsExternal() {
    Ran ran = bisect("OutsideTest#findsNoFile", "OutsideTest#*File").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("external OutsideTest#findsNoFile [OutsideTest#leavesAFile]");
    assertThat(ran.out()).contains("files written meanwhile: leftover.txt\n", "still there");
  }

  @Test
  void flakyAndAlwaysFailingTestsBlameNoOne() {
    Ran ran =
        bisect("OutsideTest#failsEveryOtherTime+neverPasses", "LimitTest#hasADefault")
            .exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactlyInAnyOrder(
            "flaky OutsideTest#failsEveryOtherTime []", "alwaysFails OutsideTest#neverPasses []");
    assertThat(ran.out()).contains("is flaky", "always fails").doesNotContain("--after");
  }

  @Test
  void anIndependentTestHasNoFindingAndStdoutHoldsOnlyJson() throws Exception {
    Ran ran =
        Polluted.in(directory)
            .inOwnProcess()
            .run("bisect", "EchoTest#first", "-t", "EchoTest#second", "--json", "-")
            .exitedWith(0);

    Files.writeString(directory.resolve("f.json"), ran.out());
    assertThat(findings()).isEmpty();
    assertThat(ran.err()).contains("EchoTest#first passes alone, and fails in no order");
  }

  @Test
  void mistakesAreRefused() {
    assertThat(bisect("EchoTest#missing", "EchoTest").exitedWith(4).err())
        .contains("no test matched 'EchoTest#missing'");
    for (String from : List.of("absent.log", "isorun.toml")) {
      assertThat(bisect("EchoTest#first", "EchoTest", "--from", from).exitedWith(2).err())
          .contains(from);
    }
  }
}
