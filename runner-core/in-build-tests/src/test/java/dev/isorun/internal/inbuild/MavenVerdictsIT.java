package dev.isorun.internal.inbuild;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One module for each kind of setting that decides a verdict, under Surefire and under isorun. */
@Execution(ExecutionMode.CONCURRENT)
class MavenVerdictsIT {
  private static final String IGNORE = "<testFailureIgnore>true</testFailureIgnore>";
  private static final String RERUN = "<rerunFailingTestsCount>1</rerunFailingTestsCount>";

  /** A module that runs one class of the fixture, with these settings of Surefire's. */
  private record Module(
      String name, String testClass, String settings, String verdict, String release) {
    Module(String name, String testClass, String settings, String verdict) {
      this(name, testClass, settings, verdict, "3.5.4");
    }
  }

  private static final Module FLAKY = new Module("rerun-flake", "Flaky", RERUN, "SUCCESS");
  private static final Module IGNORED = new Module("ignored-failure", "Fails", IGNORE, "SUCCESS");
  private static final Module REPORTS =
      new Module(
          "reports",
          "Prints",
"""
<reportNameSuffix>db</reportNameSuffix>
<reportsDirectory>target/reports-${surefire.forkNumber}</reportsDirectory>
<redirectTestOutputToFile>true</redirectTestOutputToFile>
""",
          "SUCCESS");
  private static final Module UNDEFINED =
      new Module("undefined-argline", "Prints", "<argLine>@{undefined}</argLine>", "FAILURE");
  private static final Module TIME_LIMIT =
      new Module(
          "time-limit",
          "Slow",
          "<forkedProcessTimeoutInSeconds>2</forkedProcessTimeoutInSeconds>",
          "FAILURE");
  private static final List<Module> MODULES =
      List.of(
          FLAKY,
          IGNORED,
          REPORTS,
          UNDEFINED,
          new Module("ignored-hook", "DiesInHook", IGNORE, "FAILURE"),
          new Module(
              "ignored-unloadable",
              "NeedsHamcrest",
              IGNORE
                  + "<classpathDependencyExcludes>org.hamcrest:hamcrest-core</classpathDependencyExcludes>",
              "FAILURE"),
          new Module("rerun-crash", "CrashesOnce", RERUN, "FAILURE"),
          new Module("rerun-tear-down", "TearsDownBadlyOnce", RERUN, "FAILURE"),
          new Module("rerun-initializer", "InitializesBadlyOnce", RERUN, "FAILURE"),
          new Module("rerun-aborts", "FailsThenAborts", RERUN, "FAILURE", "3.6.1"),
          new Module("rerun-skips", "FailsThenSkips", RERUN, "FAILURE", "3.6.1"),
          new Module("rerun-nested", "NestedFailsOnce", RERUN, "FAILURE", "3.6.1"),
          new Module("rerun-warm", "PassesWhenWarm", RERUN, "SUCCESS"),
          new Module("rerun-step", "Steps", RERUN, "FAILURE"),
          new Module("no-tests", "Empty", "<failIfNoTests>true</failIfNoTests>", "FAILURE"),
          TIME_LIMIT);

  @TempDir Path temp;

  private Build build(List<Module> modules) throws IOException {
    Build build = Build.copy("maven-verdicts", temp);
    for (Module module : modules) {
      Files.writeString(
          Files.createDirectory(build.file(module.name())).resolve("pom.xml"),
"""
<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>maven-verdicts</artifactId><version>1</version></parent>
  <artifactId>%s</artifactId>
  <properties></properties>
  <build><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId>
    <version>%s</version>
    <configuration><includes><include>%s</include></includes>%s</configuration>
  </plugin></plugins></build>
</project>
"""
              .formatted(module.name(), module.release(), module.testClass(), module.settings()));
      append(build.file("pom.xml"), "modules", "<module>" + module.name() + "</module>");
    }
    return build;
  }

  private static void append(Path pom, String element, String content) throws IOException {
    String end = "</" + element + ">";
    Files.writeString(pom, Files.readString(pom).replace(end, content + end));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachModuleGetsSurefiresVerdictAndReports(boolean surefireAlone) throws Exception {
    Build build = build(MODULES).withArchives();

    String output =
        build.run(
            1,
            Map.of(),
            "mvn",
            "-B",
            "test",
            "--fail-at-end",
            "-Disorun.skip=" + surefireAlone,
            MavenExtensionIT.EXTENSION);

    assertThat(MODULES)
        .allSatisfy(
            module ->
                assertThat(output)
                    .containsPattern("] " + module.name() + " [. ]+" + module.verdict()));
    assertThat(output.split("runs without isorun", -1)).hasSize(surefireAlone ? 1 : 2);
    assertThat(build.file("reports/target/reports-1/TEST-Prints-db.xml"))
        .content()
        .contains("name=\"Prints(db)\"", "name=\"passes\"", "<skipped");
    assertThat(build.file("reports/target/reports-1/Prints-db-output.txt"))
        .content()
        .hasLineCount(30_000);
    assertThat(build.file("rerun-flake/target/surefire-reports/TEST-Flaky.xml"))
        .content()
        .contains("<flakyFailure");
    assertThat(build.file("rerun-warm/target/surefire-reports/TEST-PassesWhenWarm.xml"))
        .content()
        .containsOnlyOnce("<flakyFailure")
        .contains("call 1");
  }

  @Test
  void theCommandLineForgivesWhatTheBuildForgives() throws Exception {
    assertThat(build(List.of(FLAKY, IGNORED)).isorun(0, "run")).contains("1 failed", "1 flaky");
  }

  @Test
  void anIgnoredFailureHidesNoOtherModulesTimeLimit() throws Exception {
    assertThat(build(List.of(IGNORED, TIME_LIMIT)).isorun(1, "run")).contains("time limit of 2s");
  }

  @Test
  void theCommandLineStopsAtASettingThatItCannotHonour() throws Exception {
    assertThat(build(List.of(UNDEFINED)).isorun(3, "run"))
        .contains("--ignore-setting '@{undefined}'");
  }

  @Test
  void aPomSetsAnOption() throws Exception {
    Build build = build(List.of(REPORTS));
    append(
        build.file("reports/pom.xml"),
        "properties",
        "<isorun.fail-on-skip>true</isorun.fail-on-skip>");

    assertThat(build.run(1, Map.of(), "mvn", "-B", "test", MavenExtensionIT.EXTENSION))
        .contains("--fail-on-skip: 1 skipped");
    assertThat(build.isorun(1, "run")).contains("--fail-on-skip: 1 skipped");
  }

  @Test
  void aStepThatFollowsTheTestsRunsAfterThemAndFailsTheRun() throws Exception {
    Build build = build(List.of(FLAKY));
    append(
        build.file("rerun-flake/pom.xml"),
        "plugins",
"""
<plugin>
  <artifactId>maven-enforcer-plugin</artifactId>
  <version>3.6.2</version>
  <executions><execution>
    <id>tidy</id><phase>test</phase><goals><goal>enforce</goal></goals>
    <configuration><rules>
      <requireFilesDontExist><files><file>target/ran</file></files></requireFilesDontExist>
    </rules></configuration>
  </execution></executions>
</plugin>
""");

    assertThat(build.isorun(1, "run")).contains("1 flaky", "enforce (tidy) failed");
    assertThat(build.file("rerun-flake/target/surefire-reports/TEST-Flaky.xml"))
        .as("for the step to read")
        .content()
        .contains("<flakyFailure");
    assertThat(build.isorun(1, "rerun")).contains("enforce (tidy) failed");
    assertThat(build.isorun(0, "run", "--test", "Flaky"))
        .containsPattern("left out.*enforce \\(tidy\\)");
  }
}
