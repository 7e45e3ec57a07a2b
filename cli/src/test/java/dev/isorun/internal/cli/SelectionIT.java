package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tests that Surefire chooses, and TestNG's suites. The verdicts are those of mvn test. */
class SelectionIT {
  @TempDir static Path temp;
  private static Path project;
  private static Ran all;
  private static List<String> verdicts;

  @BeforeAll
  static void runAll() {
    project = Fixtures.copy("maven-selection", temp);
    all = Isorun.in(project).run("run", "--json", "all.json").exitedWith(1);
    verdicts = all.verdicts();
  }

  private static List<String> in(String module) {
    return verdicts.stream()
        .filter(verdict -> verdict.startsWith(module + "::"))
        .map(verdict -> verdict.substring(module.length() + 2))
        .toList();
  }

  @Test
  void categoriesAndPatternsMeanWhatTheyMeanToSurefire() {
    assertThat(in("categories"))
        .containsExactly("KindsTest#byShortName failed", "KindsTest#bySupertype passed");
    assertThat(in("jupiter"))
        .containsExactly("NamesCheck#empty skipped", "NamesCheck#keptWithMavensOptions passed");
  }

  @Test
  void classesThatTheVintageEnginePassesOverRun() {
    assertThat(in("junit4"))
        .containsExactly(
            "AllTests#Member.fails failed",
            "DottedTest#fails failed",
            "EnclosingTest$Cases#passes passed",
            "EnclosingTest$Helper#initializationError failed",
            "HiddenTest#initializationError failed");
    assertThat(in("plain"))
        .containsExactly("PlainTest#testFails failed", "PlainTest#testReady passed");
  }

  @Test
  void methodsThatNoEngineTakesAreNamed() {
    assertThat(all.err())
        .contains("example.NamesCheck#hidden, example.OldCheck#fails")
        .containsOnlyOnce("not run");
  }

  @Test
  void testNgClassesBehaveAsInOneSuite() {
    assertThat(in("testng"))
        .containsExactly(
            "CartTest#adds passed",
            "LoginTest#logsIn passed",
            "PriorityTest#check passed",
            "PriorityTest#early passed",
            "PriorityTest#later passed",
            "RowsTest#hasNoRows(int) skipped",
            "RowsTest#isOne(int)[1] passed",
            "RowsTest#isOne(int)[2] failed",
            "SetUpTest#seesOneSuite passed",
            "SizeCheck#isOne[1] passed",
            "SizeCheck#isOne[2] failed");
    Map<String, JsonNode> tests = Ran.tests(Ran.json(project.resolve("all.json")));
    assertThat(tests.get("testng::CartTest#adds").get("pid"))
        .isEqualTo(tests.get("testng::LoginTest#logsIn").get("pid"))
        .isNotEqualTo(tests.get("testng::SetUpTest#seesOneSuite").get("pid"));
  }

  @Test
  void aSuiteFileGivesClassesParametersAndGroups() {
    assertThat(in("testng-suite"))
        .containsExactly(
            "Prices#hasRegion[1] passed",
            "Prices#hasRegion[2] passed",
            "Prices#inEuro(String)[1] passed",
            "Prices#inEuro(String)[2] failed",
            "Totals#quick passed");
  }

  @Test
  void aDependencyThatWasNotSelectedRunsAndItsFailureShows() {
    Ran ran =
        Isorun.in(project).run("run", "-t", "CartTest", "--module", "testng", "-e", "LOCKED=1");
    assertThat(ran.exitedWith(1).verdicts()).containsExactly("testng::CartTest#adds failed");
    assertThat(ran.out())
        .contains("depends on example.LoginTest#logsIn")
        .doesNotContain("Building with");
  }
}
