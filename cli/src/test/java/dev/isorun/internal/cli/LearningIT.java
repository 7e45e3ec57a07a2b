package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A test cannot tell that its template has loaded and compiled the project's code. */
class LearningIT {
  private static final String LIBRARIES =
      Fixtures.jupiter() + File.pathSeparator + Fixtures.jars("byte-buddy-agent");

  @TempDir Path directory;

  private Ran run(Path classes, String tests, String... more) {
    Stream<String> usual =
        Stream.of(
            "run",
            "-v",
            "-j",
            "1",
            "--class-path",
            classes + File.pathSeparator + LIBRARIES,
            "-t",
            tests,
            "--jvm-arg=-Djdk.attach.allowAttachSelf",
            "--jvm-arg=--add-opens=java.base/java.lang=ALL-UNNAMED");
    return Isorun.in(directory)
        .run(Stream.concat(usual, Stream.of(more)).toArray(String[]::new))
        .exitedWith(0);
  }

  private Path profile(String audience) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(file -> file.toString().matches(".*/learned/.*" + audience))
          .findAny()
          .orElseThrow();
    }
  }

  @Test
  void applicationsStartFromALearnedTemplateUnlessTheyCouldTell() throws IOException {
    Path classes = Fixtures.classes("learning", LIBRARIES);
    run(classes, "Applications$Plain*");
    Path profile = profile("APPLICATIONS");
    String learned = Files.readString(profile).strip();
    assertThat(learned).contains("com.example.Library$Call", "com.example.Library work(I)I");
    Files.writeString(
        profile, learned.replaceFirst("saving\t\\d+", "saving\t9999") + "\tname\tcom.example.Lazy");

    for (int discarded : new int[] {2, 0}) {
      Ran ran = run(classes, "Applications$*");

      assertThat(ran.verdicts()).hasSize(10).allMatch(verdict -> verdict.endsWith(" passed"));
      assertThat(ran.err()).contains("more classes and");
      assertThat(ran.err().lines().filter(line -> line.endsWith("classes were loaded ahead")))
          .hasSize(discarded);
    }
  }

  @Test
  void anApplicationCompilesNoConstantIntoItsTests() throws IOException {
    Path classes = Fixtures.classes("learning", LIBRARIES);
    run(classes, "ReplacesConstantTest#useA,ReplacesConstantTest#useB,ReplacesConstantTest#useC");

    Ran ran = run(classes, "ReplacesConstantTest");

    assertThat(Files.readString(profile("set-up-.*"))).contains("Service log()");
    assertThat(ran.err()).contains("is to load");
    assertThat(ran.results().get("tests").findValuesAsText("stdout"))
        .noneMatch(printed -> printed.contains("findLoadedClass0"));
    assertThat(ran.verdicts()).hasSize(13).allMatch(verdict -> verdict.endsWith(" passed"));
  }

  @Test
  void initializersRunAsEverAndWhatCouldTellStartsAgainWithoutIt() throws IOException {
    Path classes =
        Fixtures.copyTree(Fixtures.classes("learning", LIBRARIES), directory.resolve("classes"));
    run(classes, "UsesLibraryTest");
    Path profile = profile("TESTS");
    String learned = Files.readString(profile).strip();
    assertThat(learned).contains("com.example.Library$Call", "com.example.Library work(I)I");
    // So that it pays even for these few forks, and has the class that the other tests are about.
    Files.writeString(
        profile,
        learned.replaceFirst("saving\t\\d+", "saving\t9999")
            + "\tname\tcom.example.Lazy\tname\tnet.bytebuddy.agent.Installer\tname\tcom.example.Gone");

    Ran tables = run(classes, "TablesTest");

    assertThat(learned).contains("@com.example.TablesTest$Noisy", "SunEntries", "ZoneInfoFile");
    assertThat(tables.err()).contains("more classes and");
    assertThat(CloningFixture.starts(tables)).containsExactly("clone", "clone", "clone");
    assertThat(run(classes, "TablesTest,LateTablesTest#zoneProviders").err())
        .contains("ZoneRulesProvider, which its template had read");
    assertThat(run(classes, "*TablesTest").err()).contains("sets -Djava.locale.providers");

    Ran ran = run(classes, "Early*Test,UsesLibraryTest#useA");

    assertThat(ran.verdicts()).hasSize(7).allMatch(verdict -> verdict.endsWith(" passed"));
    assertThat(ran.err().lines().filter(line -> line.endsWith("classes were loaded ahead")))
        .hasSize(6);
    assertThat(CloningFixture.starts(ran)).containsOnlyOnce("clone");
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 21, 25})
  void aCallThatTheTemplateHasBoundFollowsANewSubclass(int release) throws IOException {
    Path classes = Fixtures.classes("learning", LIBRARIES);
    Jdk jdk = release == Jdk.current().feature() ? Jdk.current() : CloningOnEachJdkIT.find(release);
    String[] twelveTimes = {"--matrix=N=a,b,c,d,e,f,g,h,i,j,k,l", "--java=" + jdk.home()};
    run(classes, "BoundCallsTest", twelveTimes);
    Path profile = profile("TESTS");
    String learned = Files.readString(profile);
    assertThat(learned).contains("BoundCallsTest$Shape corners()I").doesNotContain("$Square");
    Files.writeString(profile, learned.replaceFirst("saving\t\\d+", "saving\t9999"));

    Ran ran = run(classes, "BoundCallsTest", twelveTimes);

    assertThat(ran.err()).contains("more classes and");
    assertThat(CloningFixture.starts(ran)).containsOnly("clone");
    assertThat(ran.results().get("tests").findValuesAsText("stdout"))
        .hasSize(12)
        .containsOnly("[set-up]\n", "[set-up, square]\n");
  }

  @Test
  void disabledTestsShareAForkUnlessTheyRunAllTheSame() throws IOException {
    Path classes = Fixtures.classes("learning", LIBRARIES);

    Ran skipped = run(classes, "SwitchedOffTest*");
    assertThat(skipped.verdicts())
        .hasSize(6)
        .allMatch(verdict -> verdict.matches(".*#(on passed|off\\w* skipped)"));
    assertThat(skipped.results().get("forks")).hasSize(2 + 3);

    String detection =
        "--matrix-property=junit.jupiter.extensions.autodetection.enabled=<unset>,true";
    assertThat(run(classes, "SwitchedOffTest*#off*", detection).results().get("forks"))
        .hasSize((1 + 2) + (2 + 2));

    Files.writeString(directory.resolve("all"), "-Djunit.jupiter.conditions.deactivate=*");
    for (String axis :
        List.of(
            "--matrix-property=junit.jupiter.conditions.deactivate=*",
            "--matrix=JDK_JAVA_OPTIONS=<unset>,@all")) {
      assertThat(run(classes, "SwitchedOffTest#off*", axis).verdicts())
          .anyMatch(verdict -> verdict.endsWith(" passed"));
    }
  }

  @Test
  void aSharedSetUpLoadsWhatItsClonesUseUntilOneCouldTell() throws IOException {
    Path classes = Fixtures.classes("learning", LIBRARIES);
    Files.writeString(directory.resolve("isorun.toml"), "share-setup = true\n");
    String ahead = "SharedLookTest is to load";
    assertThat(run(classes, "SharedLookTest#use*").err()).doesNotContain(ahead);

    Ran learned = run(classes, "SharedLookTest");

    assertThat(learned.err()).containsOnlyOnce(ahead).containsOnlyOnce("classes were loaded ahead");
    assertThat(CloningFixture.starts(learned)).containsOnlyOnce("fresh");
    assertThat(run(classes, "SharedLookTest#use*").err()).doesNotContain(ahead);
  }

  @Test
  void aSharedSetUpHoldsNoClassAndWatchesTheClassFilesThatItHadScanned() throws IOException {
    Path classes =
        Fixtures.copyTree(Fixtures.classes("learning", LIBRARIES), directory.resolve("classes"));
    Files.writeString(directory.resolve("isorun.toml"), "share-setup = true\n");
    assertThat(run(classes, "SharedScanTest#use*").err()).contains("is a template for 3 forks");

    assertThat(run(classes, "SharedScanTest").err()).containsOnlyOnce("classes were loaded ahead");
  }
}
