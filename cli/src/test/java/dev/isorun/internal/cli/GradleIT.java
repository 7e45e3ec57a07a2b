package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.SettingsTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An untouched Gradle build in both languages, built by the real Gradle. */
class GradleIT {
  @TempDir Path temp;

  @BeforeAll
  static void needsGradle() {
    Natives.needFromCondaForge(ExternalCommand.find("gradle").isPresent(), "gradle");
  }

  /** The lines of what Gradle has told isorun. */
  private static List<String> keptFacts(Path project, String key) throws IOException {
    try (Stream<Path> files = Files.list(project.resolve(".isorun/.gradle/builds"))) {
      return files.flatMap(file -> BuildFacts.recall(file).texts(key).stream()).toList();
    }
  }

  @Test
  void runsWhatCheckWouldWithItsStepsAndBuildsOnlyWhenItMust() throws IOException {
    Path project = Fixtures.copy("gradle-multi", temp.resolve("a space"));
    Files.writeString(
        project.resolve("gradlew"),
        "echo >>\"${0%/*}/../calls\"\nWRAPPED=yes exec gradle \"$@\"\n");
    Isorun isorun = Isorun.in(project);
    assertThat(isorun.run("list").exitedWith(0).err()).contains("since they run no tests: lint");
    assertThat(keptFacts(project, "aroundTests"))
        .contains(":core:prepare", ":core:slowTest", "database");
    assertThat(keptFacts(project, "maxParallelForks"))
        .as("only those that are stated")
        .containsExactlyInAnyOrder("1", "2");
    assertThat(project.resolve("included/build/test-results/test/TEST-example.IncludedTest.xml"))
        .as("a listing runs no test")
        .doesNotExist();
    List<String> properties = Files.readAllLines(project.resolveSibling("properties"));
    assertThat(properties).contains("forkEvery", "options.includeTags");
    assertThat(new SettingsTable("gradle").rows().keySet())
        .as("build-settings.txt")
        .containsAll(properties);

    isorun.run("list").exitedWith(0);
    assertThat(isorun.run("run", "--no-build", "--test", "AnyName").exitedWith(0).err())
        .contains(
            "left out",
            "the listeners of :app:test",
            "doLast of :core:test",
            ":core:jacocoTestCoverageVerification");
    assertThat(project.resolveSibling("calls")).hasSize(1);

    Ran ran = isorun.run("run").exitedWith(1);
    assertThat(ran.err()).contains(":core:jacocoTestCoverageVerification failed", "Rule violated");
    assertThat(project.resolve(".isorun/results.json")).content().contains("connects with ***");
    assertThat(Files.readAllLines(project.resolve("core/build/steps")))
        .containsExactly("start", "beforeSuite", "jvm() SUCCESS", "doLast", "stop");
    assertThat(project.resolve("core/build/marks").toFile().list())
        .containsExactlyInAnyOrder("prepare", "judge", "ownRunner");
    assertThat(project.resolve("core/build/heard")).exists();
    assertThat(project.resolve("testng/build/test-results/test/TEST-example.Outer.xml"))
        .content()
        .contains("name=\"hasGradlesDefaultHeap\"");
    assertThat(ran.verdicts())
        .containsExactlyInAnyOrder(
            "app::AnyName#usesCore passed",
            "core::SettingsTest#jvm passed",
            "core:slowTest::SettingsTest#slow passed",
            "included::IncludedTest#runsInItsOwnBuild passed",
            "testng::Made#isOdd[1] passed",
            "testng::Made#isOdd[2] skipped",
            "testng::Made#isOdd[3] passed",
            "testng::Made#isOdd[4] skipped",
            "testng::Outer#hasGradlesDefaultHeap passed",
            "testng::Outer#lacksData(int)[1] skipped",
            "testng::Outer$Member#runs passed");
    assertThat(ran.test("testng::Made#isOdd[1]").get("pid"))
        .isEqualTo(ran.test("testng::Made#isOdd[3]").get("pid"));
    assertThat(project.resolve("testng/build/runs").toFile().list()).hasSize(1);

    assertThat(project.resolve("core/build/jacoco/test.exec")).isNotEmptyFile();
    long daemon = Long.parseLong(Isorun.read(project.resolveSibling("pid")));
    Isorun.awaitThat("the end of Gradle's daemon", () -> !Isorun.isAlive(daemon));

    Files.writeString(project.resolve("core/src/main/java/example/Broken.java"), "class Broken {");
    assertThat(isorun.run("list", "core").exitedWith(3).err()).contains("Broken.java:1");
  }
}
