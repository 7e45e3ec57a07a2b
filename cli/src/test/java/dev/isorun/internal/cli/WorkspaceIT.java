package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.Runner;
import dev.isorun.internal.runner.command.Request;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.report.Reporter;
import dev.isorun.internal.runner.report.RunEvent;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.support.Cancellation;
import dev.isorun.internal.runner.workspace.RunEnvironment;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A workspace keeps its templates from one request to the next, for as long as they are right. */
class WorkspaceIT {
  private static final String BUILT = "a template for junit-jupiter";
  private static final String KEPT = "the template for junit-jupiter is kept";

  @TempDir Path directory;

  /** Makes its requests of one runner, in a JVM that has the built jar on its class path. */
  static final class Requests {
    private Requests() {}

    public static void main(String[] args) throws IOException {
      Options one =
          Options.NONE
              .with(Option.CLASS_PATH, args[0])
              .with(Option.VERBOSE, "true")
              .with(Option.JOBS, "1");
      Options many = one.with(Option.MATRIX, "MODE=a,b,c");
      try (Runner runner = new Runner()) {
        run(runner, "cancelled", many, true);
        run(runner, "whole", many, false);
        Files.writeString(Path.of("classes/unread.txt"), "");
        run(runner, "few", one, false);
        Files.writeString(Path.of("classes/junit-platform.properties"), "");
        run(runner, "edited", many, false);
        Options mocks =
            Options.NONE
                .with(Option.CLASS_PATH, args[1])
                .with(Option.VERBOSE, "true")
                .with(Option.MATRIX, "MODE=a,b,c")
                .with(Option.TEST, "MocksTest#mocks*");
        run(runner, "mocks", mocks, false);
        run(runner, "mocksAgain", mocks, false);
        run(
            runner,
            "newParent",
            mocks.with(Option.TEST, "MocksTest#mocks*,SharedJUnit4Test#first"),
            false);
      }
      // As the runner is closed, and not only as this JVM exits.
      ProcessHandle.current().children().forEach(child -> child.onExit().join());
    }

    private static void run(Runner runner, String name, Options options, boolean cancelled)
        throws IOException {
      Cancellation cancellation = new Cancellation();
      Reporter canceller =
          event -> {
            if (cancelled && event instanceof RunEvent.TestStarted) {
              cancellation.cancel(Cancellation.Reason.INTERRUPT);
            }
          };
      try (PrintStream log = new PrintStream(name + ".log", UTF_8)) {
        RunEnvironment environment =
            new RunEnvironment(log, log, Map.of(), stream -> false, file -> List.of());
        RunVerdict verdict =
            runner.run(
                new Request.Run(null, options), environment, List.of(canceller), cancellation);
        log.println("verdict " + verdict.kind());
      }
      Files.copy(Path.of(".isorun/results.json"), Path.of(name + ".json"));
    }
  }

  private String log(String request) {
    return Isorun.read(directory.resolve(request + ".log"));
  }

  private List<String> starts(String request) {
    return Ran.json(directory.resolve(request + ".json")).get("forks").findValuesAsText("start");
  }

  @Test
  void aTemplateOutlastsACancelledRunButNotAnEditOfWhatItRead() {
    Path classes = Fixtures.copyTree(Fixtures.classes("hello"), directory.resolve("classes"));
    Isorun.in(directory)
        .startCommand(
            List.of(
                Jdk.current().java().toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Isorun.JAR + File.pathSeparator + Isorun.ROOT.resolve("cli/target/test-classes"),
                Requests.class.getName(),
                classes + File.pathSeparator + Fixtures.jupiter(),
                CloningFixture.classPath(CloningFixture.TESTNG)))
        .await()
        .exitedWith(0);

    assertThat(log("cancelled")).containsOnlyOnce(BUILT).contains("verdict INTERRUPTED");
    assertThat(List.of(log("whole"), log("few")))
        .allSatisfy(log -> assertThat(log).contains(KEPT, "verdict PASSED").doesNotContain(BUILT));
    assertThat(log("edited")).contains(BUILT, "verdict PASSED").doesNotContain(KEPT);
    assertThat(log("mocksAgain")).contains("the template for Mockito is kept");
    assertThat(log("newParent")).contains("a template for Mockito", "verdict PASSED");
    assertThat(starts("whole")).hasSize(6).containsOnly("clone");
    assertThat(starts("few")).containsExactly("clone", "clone");
  }
}
