package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.base.ExternalCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --integration}: Failsafe's tests at their place in Maven's lifecycle. */
class IntegrationIT {
  @TempDir Path temp;

  @Test
  void ctrlCStopsTheServicesAndKeepsTheResultsSoFar() throws Exception {
    assumeTrue(ExternalCommand.find("setsid").isPresent(), "needs setsid, from util-linux");
    Path project = Fixtures.copy("maven-failsafe", temp);
    Path hanging = temp.resolve("hanging");
    Isorun.Running running =
        Isorun.in(project)
            .under("setsid")
            .env("HANG", hanging.toString())
            .start("run", "--integration");
    Isorun.awaitThat("the last test", () -> Files.exists(hanging) || !running.process().isAlive());
    assertThat(project.resolve("service")).isDirectory();

    // To the whole process group, as a terminal does.
    new ProcessBuilder("sh", "-c", "kill -TERM -" + running.process().pid()).start().waitFor();

    assertThat(running.await().exitedWith(130).verdicts())
        .containsExactly(
            "store::StoreTest#first passed",
            "store::StoreTest#second passed",
            "store:integration-test::StoreIT#usesTheJar passed",
            "web:integration-test::WebIT#reachesTheService notRun");
    assertThat(project.resolve("service")).doesNotExist();
  }

  @Test
  void withoutAVerifyGoalNothingFailsTheRunAsNothingFailsTheBuild() throws IOException {
    Path project = Fixtures.copy("maven-failsafe", temp);
    Path pom = project.resolve("pom.xml");
    Files.writeString(pom, Files.readString(pom).replace("<goal>verify</goal>", ""));
    Files.writeString(
        project.resolve("web/src/test/java/example/DiesIT.java"),
        "package example; public class DiesIT { @org.junit.Test public void dies() { Runtime.getRuntime().halt(1); } }");

    Ran ran = Isorun.in(project).env("BREAK", "1").run("run", "--integration", "--module", "web");

    assertThat(ran.exitedWith(0).verdicts())
        .containsExactly(
            "web:integration-test::DiesIT#dies crashed",
            "web:integration-test::WebIT#reachesTheService failed");
    assertThat(ran.err()).contains("the build ignores failed tests");
    assertThat(project.resolve("web/target/failsafe-reports/failsafe-summary.xml"))
        .content()
        .contains("<errors>1<", "<failures>1<");
  }

  @Test
  void withoutItTheyAreLeftOutInOneLineEvenIfNamed() {
    Ran ran = Isorun.in(Fixtures.copy("maven-failsafe", temp)).run("run", "-t", "StoreIT");

    assertThat(ran.exitedWith(4).err())
        .containsOnlyOnce("Failsafe's tests are left out: --integration");
  }
}
