package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.base.ExternalCommand;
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
  void withoutItTheyAreLeftOutInOneLineEvenIfNamed() {
    Ran ran = Isorun.in(Fixtures.copy("maven-failsafe", temp)).run("run", "-t", "StoreIT");

    assertThat(ran.exitedWith(4).err())
        .containsOnlyOnce("Failsafe's tests are left out: --integration");
  }
}
