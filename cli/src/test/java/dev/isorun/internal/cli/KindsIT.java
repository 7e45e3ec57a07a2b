package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of test, in every isolation, and the ways to select some. */
class KindsIT {
  private static final List<String> ALL =
      List.of(
          "BrokenInitializerTest#passes failed",
          "BrokenSetUpTest#first failed",
          "BrokenSetUpTest#second failed",
          "BrokenTearDownTest#passes failed",
          "FirstHeirTest#inherited passed",
          "FirstHeirTest$Part#nested passed",
          "PlainTest#assumedAway skipped",
          "PlainTest#disabled skipped",
          "PlainTest#fails failed",
          "PlainTest#passes passed",
          "PlainTest$Inner#passes passed",
          "SecondHeirTest#inherited passed",
          "SecondHeirTest$Part#nested passed",
          "SeriesTest#emptyFactory skipped",
          "SeriesTest#factory[1] passed",
          "SeriesTest#factory[2][1] passed",
          "SeriesTest#factory[2][2] passed",
          "SeriesTest#parameterized(int,String)[1] passed",
          "SeriesTest#parameterized(int,String)[2] failed",
          "SeriesTest#parameterized(int,String)[3] passed",
          "SeriesTest#repeated[1] passed",
          "SeriesTest#repeated[2] passed",
          "StepsTest#step1 passed",
          "StepsTest#step2 passed");

  @TempDir Path directory;

  private Ran isorun(String command, String... args) {
    return Isorun.in(directory).on("kinds", command, args);
  }

  @Test
  void byDefaultEachMethodHasAJvmUnlessItsClassSharesState() {
    Ran ran = isorun("run").exitedWith(1);

    assertThat(ran.verdicts()).isEqualTo(ALL);
    assertThat(ran.distinctPids()).isEqualTo(18);
    assertThat(ran.test("StepsTest#step1").get("pid"))
        .isEqualTo(ran.test("StepsTest#step2").get("pid"));
    assertThat(ran.test("PlainTest#disabled").get("message").asText()).isEqualTo("not today");
    assertThat(ran.test("BrokenSetUpTest#first").get("message").asText()).contains("no database");
    assertThat(ran.out())
        .contains(
            "at com.example.PlainTest.fails(",
            "| from fails",
            "isorun repro 'com.example.PlainTest#fails'")
        .doesNotContain("org.junit.platform", "\033");
    assertThat(directory.resolve(".isorun/.gitignore")).hasContent("*");
  }

  @ParameterizedTest
  @CsvSource({"class, 8", "none, 1"})
  void sharedJvmsGiveTheSameVerdictsAndKeepOutputApart(String isolation, int jvms) {
    Ran ran = isorun("run", "--isolation", isolation).exitedWith(1);

    assertThat(ran.verdicts()).isEqualTo(ALL);
    assertThat(ran.distinctPids()).isEqualTo(jvms);
    Map<String, String> printed = new TreeMap<>();
    ran.tests()
        .forEach(
            (id, test) ->
                printed.put(
                    id, (test.get("stdout").asText() + test.get("stderr").asText()).strip()));
    printed.values().removeIf(String::isEmpty);
    assertThat(printed)
        .isEqualTo(
            Map.of(
                "BrokenSetUpTest#first", "from setUp",
                "BrokenSetUpTest#second", "from setUp",
                "BrokenTearDownTest#passes", "from tearDown",
                "PlainTest#fails", "from fails",
                "PlainTest#passes", "from passes"));
  }

  @Test
  void anExplicitIsolationPartsInvocationsAndOrderedClasses() {
    Ran ran = isorun("run", "--isolation", "invocation", "-t", "SeriesTest#param*+fact*,StepsTest");

    assertThat(ran.verdicts())
        .hasSize(8)
        .contains("StepsTest#step2 failed", "SeriesTest#factory[2][2] passed");
    assertThat(ran.distinctPids()).isEqualTo(7);
  }

  @Test
  void oneInvocationCanBeSelected() {
    Ran ran = isorun("run", "-t", "SeriesTest#parameterized[3]", "-t", "SeriesTest#factory[2][1]");

    assertThat(ran.exitedWith(0).verdicts())
        .containsExactly(
            "SeriesTest#factory[2][1] passed", "SeriesTest#parameterized(int,String)[3] passed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SeriesTest#parameterized[9],StepsTest", "SeriesTest#emptyFactory", "NoSuchTest"})
  void aSelectionThatMatchesNothingIsAnError(String pattern) {
    assertThat(isorun("run", "-t", pattern).exitedWith(4).err()).contains("no test matched");
  }

  @Test
  void listShowsWhatTagsAndPatternsLeave() {
    assertThat(isorun("list", "--tag", "slow & !io", "-e", "A=b c").exitedWith(0).out())
        .isEqualTo("com.example.PlainTest#fails  A='b c'\n");
    assertThat(isorun("list", "-t", "PlainTest", "--exclude", "#*a*l*,#ass*").out().lines())
        .containsExactlyInAnyOrder(
            "com.example.PlainTest#passes", "com.example.PlainTest$Inner#passes");
  }

  @Test
  void aClassThatCannotLoadIsAFailedEntry() throws IOException {
    Path classes = Fixtures.copyTree(Fixtures.classes("kinds"), directory.resolve("classes"));
    Files.delete(classes.resolve("com/example/Base.class"));

    Ran ran =
        Isorun.in(directory)
            .run(
                "run",
                "--class-path",
                classes + File.pathSeparator + Fixtures.jupiter(),
                "-t",
                "First*,StepsTest");

    assertThat(ran.exitedWith(1).verdicts())
        .containsExactly(
            "FirstHeirTest failed", "StepsTest#step1 passed", "StepsTest#step2 passed");
    assertThat(ran.test("FirstHeirTest").get("message").asText()).contains("com/example/Base");
  }

  @Test
  void setUpTimeIsToldApartAndAnOverrideSharesIt() throws IOException {
    Ran alone = isorun("run", "-t", "SlowSetUpCheck", "-j", "4").exitedWith(0);

    assertThat(alone.results().at("/forks/0/setUpMs").asLong()).isGreaterThanOrEqualTo(2000);
    assertThat(alone.out())
        .contains("isolation = \"class\"", "com.example.SlowSetUpCheck (4 forks");

    Files.writeString(
        directory.resolve("isorun.toml"), "[[override]]\ntest = 'Slow*'\nisolation = 'class'");
    assertThat(isorun("run", "-t", "SlowSetUpCheck").exitedWith(0).distinctPids()).isOne();
  }
}
