package dev.isorun.internal.runner.repro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.project.RecordingLog;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.session.StateDirectory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedArgsTest {
  private static final Path ROOT = Path.of("/project");
  private final RecordingLog log = new RecordingLog();

  private Options replay(Options recorded, Options own, Map<String, String> variables) {
    return RecordedArgs.of(ROOT, recorded).replay(ROOT, own, variables, log::warn);
  }

  @Test
  void noSecretIsRecordedAndEachComesBackFromAVariable() {
    Options options =
        Options.NONE
            .with(Option.MATRIX, "OPTS=plain,-Ddb.password=hunter2")
            .with(Option.ENV, "MY_TOKEN=hunter2")
            .with(Option.PROPERTY, "api.key=hunter2")
            .with(Option.BUILD_ARG, "-Ppassword=hunter2")
            .with(Option.WRAPPER, "env MY_TOKEN=hunter2 nice")
            .with(Option.LAUNCHER_ARG, "--export=MY_TOKEN=hunter2");

    assertThat(RecordedArgs.of(ROOT, options).args())
        .hasSize(7)
        .noneMatch(arg -> arg.contains("hunter2"));
    Options replayed =
        replay(
            options,
            Options.NONE,
            Map.of(
                "OPTS",
                "plain,-Ddb.password=hunter2",
                "MY_TOKEN",
                "hunter2",
                "API_KEY",
                "hunter2",
                "PASSWORD",
                "hunter2"));
    assertThat(replayed.without(Option.WRAPPER).given())
        .containsExactlyInAnyOrderElementsOf(options.without(Option.WRAPPER).given());
    assertThat(replayed.find(Option.WRAPPER)).containsExactly("env", "MY_TOKEN=hunter2", "nice");
  }

  @Test
  void onlyPathsThatBeginInTheProjectMoveWithIt() {
    RecordedArgs recorded = RecordedArgs.of(ROOT, Options.NONE);

    assertThat(
            recorded.moved(
                "/project/a:/m2/project/1/b.jar:/project/c -Du=file:///project/d",
                Path.of("/new$1")))
        .isEqualTo("/new$1/a:/m2/project/1/b.jar:/new$1/c -Du=file:///new$1/d");
  }

  @Test
  void aBuildsPropertiesAreRecordedByNameAndComeBackInTheSamePlace(@TempDir Path state) {
    Options options =
        Options.NONE
            .with(Option.BUILD_ARG, "-Dlicence=hunter2")
            .with(Option.BUILD_ARG, "-Dgroups=fast");
    RecordedArgs whole = RecordedArgs.of(ROOT, options);
    BuildValues values = new BuildValues(new StateDirectory(state));
    values.keep(ROOT, options);

    RecordedArgs hidden = values.hiddenIn(whole);

    assertThat(hidden.args()).endsWith("--build-arg=-Dlicence=***", "--build-arg=-Dgroups=fast");
    assertThat(values.revealedIn(hidden, ROOT)).isEqualTo(whole);
    assertThat(values.revealedIn(hidden, Path.of("/elsewhere"))).isEqualTo(hidden);
  }

  @Test
  void anotherOptionForTheSameSettingReplacesARecordedOne() {
    Options replayed =
        new RecordedArgs(List.of("/p", "--no-fast-start"))
            .replay(
                Path.of("/p"), Options.NONE.with(Option.START, "clone"), Map.of(), warning -> {});
    assertThat(replayed.given()).extracting(Options.Given::text).containsExactly("clone");
  }

  @Test
  void aFlagThatWasTurnedOffStaysOff() {
    Options off = Options.NONE.with(Option.CLEAR_ENV, "false").with(Option.NO_BUILD, "true");

    assertThat(RecordedArgs.of(ROOT, off).args())
        .containsExactly("/project", "--clear-env=false", "--no-build");
    assertThat(replay(off, Options.NONE, Map.of()).find(Option.CLEAR_ENV)).isFalse();
  }

  @Test
  void aNewJvmArgumentWinsOverARecordedProperty() {
    Options replayed =
        replay(
            Options.NONE.with(Option.PROPERTY, "x=1"),
            Options.NONE.with(Option.JVM_ARG, "-Dx=2"),
            Map.of());

    assertThat(Settings.of(replayed).jvmArgs()).containsExactly("-Dx=2");
  }

  @Test
  void aNewClassPathReplacesTheRecordedOne() {
    Options recorded = Options.NONE.with(Option.CLASS_PATH, "/old").with(Option.SCAN, "/old");

    Options replayed = replay(recorded, Options.NONE.with(Option.CLASS_PATH, "/new"), Map.of());

    assertThat(replayed.all(Option.CLASS_PATH)).containsExactly("/new");
    assertThat(replayed.all(Option.SCAN)).isEmpty();
  }

  @Test
  void unsettingWinsWithinOneSourceAndLosesToALaterOne() {
    Options set = Options.NONE.with(Option.ENV, "K=1");
    Options unset = Options.NONE.with(Option.UNSET_ENV, "K");

    assertThat(Settings.of(unset.plus(set)).env()).containsEntry("K", null);
    assertThat(Settings.of(replay(unset, set, Map.of())).env()).containsEntry("K", "1");
  }

  @Test
  void theResultsOfOneLargeForkHoldItsOrderOnce(@TempDir Path directory) {
    Path file = directory.resolve("results.json");
    try (Journal journal =
        Samples.journal(
            directory, Samples.test("A#a", Status.PASSED), Samples.test("A#b", Status.PASSED))) {
      journal.record(0, Samples.fork(1, 0, "A#a", "A#b"));
      ResultsFile.write(journal, file);
    }

    Map<String, RecordedRun.Entry> tests = RecordedRun.read(file).tests();

    assertThat(tests.get("A#b").fork()).isNotNull().isSameAs(tests.get("A#a").fork());
  }
}
