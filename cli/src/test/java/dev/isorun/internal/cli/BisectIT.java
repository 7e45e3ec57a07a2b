package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
            "  polluted.crowd.AssertsDefaultTest.level   0 -> 5   (restoring it makes the test pass)",
            "  isorun repro 'polluted.crowd.AssertsDefaultTest#levelIsZero' --after 'polluted.crowd.SetsLevelTest#raises'");
    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim AssertsDefaultTest#levelIsZero [SetsLevelTest#raises]");
    assertThat(ran.err())
        .contains("levelIsZero: naming the state")
        .containsPattern("\n1\\d forks in");
    assertThat(Isorun.read(directory.resolve("f.html")))
        .contains("polluted.crowd.SetsLevelTest#raises", "polluted.crowd.AssertsDefaultTest.level");
  }

  /** The fixture halts its JVM if the walk runs its code, and passes if the JDK is opened to it. */
  @Test
  void everyKindOfStateIsNamedAndConfirmedWithoutTheNoise() {
    Ran ran =
        bisect(
                "VictimTest#needsOneThingUnchanged",
                "polluted.kinds.*",
                "-Duser.language=de",
                "-Duser.country=CH",
                "-Duser.timezone=UTC")
            .exitedWith(1);

    assertThat(Polluted.state(findings().get(0)))
        .containsExactlyInAnyOrder(
            "Statics.INSTANCE INSTANCE.size 0 -> 3 confirmed",
            "Statics.HANDLERS HANDLERS.size 0 -> 1 confirmed",
            "Statics.USER USER.get() unset -> \"root\" confirmed",
            "Statics$Mode.STRICT STRICT.suspended false -> true confirmed",
            "property:app.password - unset -> *** confirmed",
            "java.util.Locale.default - de_CH -> ko_KR confirmed",
            "java.util.TimeZone.default - UTC -> Pacific/Chatham confirmed",
            "java.lang.System.out - PrintStream -> another PrintStream confirmed");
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
    Ran ran = bisect("DriverTest#runsOnMain", "DriverTest").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("victim DriverTest#runsOnMain [DriverTest#renamesTheThread]");
    assertThat(Polluted.state(findings().get(0))).isEmpty();
    assertThat(ran.out()).contains("no static field explains it");
  }

  @Test
  void aFileInTheTemporaryDirectoryIsExternal() {
    Ran ran = bisect("OutsideTest#findsNoLock", "OutsideTest#*Lock").exitedWith(1);

    assertThat(Polluted.verdicts(findings()))
        .containsExactly("external OutsideTest#findsNoLock [OutsideTest#leavesALock]");
    assertThat(ran.out()).contains("even from another JVM", "${java.io.tmpdir}/app.lock");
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
