package dev.isorun.internal.fork.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostmortemTest {
  @TempDir Path directory;

  private static Exit exit(int code) {
    return new Exit(Exit.Cause.ITSELF, code, 1, 0, 0, Map.of(), List.of(), List.of());
  }

  private Throwable beforeTheWorkerStarts(int code) {
    Jvm jvm =
        new Jvm(
            Jdk.current(),
            List.of(),
            List.of(),
            List.of(),
            Map.of(),
            Map.of(),
            new Environment(directory, Map.of(), false));
    return catchThrowable(
        () -> Postmortem.checkWorker(exit(code), jvm, new ForkFiles(directory, directory)));
  }

  @Test
  void aJvmThatAbortsWhileStartingCannotStartUnlikeOneThatIsKilled() {
    assertThat(beforeTheWorkerStarts(134)).isInstanceOf(CannotStartException.class);
    assertThat(beforeTheWorkerStarts(139)).isInstanceOf(CannotStartException.class);
    assertThat(beforeTheWorkerStarts(137)).isNull();
  }

  @Test
  void anExitOnOutOfMemoryIsOutOfMemory() throws IOException {
    ForkFiles files = new ForkFiles(directory, directory);
    Files.writeString(
        files.stdout(),
        "x".repeat(5000) + "Terminating due to java.lang.OutOfMemoryError: Metaspace\n");

    assertThat(Postmortem.of(exit(3), files, Duration.ZERO))
        .returns(Verdict.Kind.FAILED, Verdict::kind)
        .returns("out of memory: java.lang.OutOfMemoryError: Metaspace", Verdict::message);
    assertThat(Postmortem.of(exit(0), files, Duration.ZERO).kind()).isEqualTo(Verdict.Kind.CRASHED);
  }
}
