package dev.isorun.internal.fork.process;

import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.touch.TouchRecorder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A host's recorder, which is tried when it is first wanted. Thread-safe. */
final class LazyRecorder {
  private final Path temporaryRoot;
  private final Path directory;
  private @Nullable TouchRecorder recorder;
  private @Nullable String objection;

  LazyRecorder(Path temporaryRoot, Path directory, ProcessControl control) {
    this.temporaryRoot = temporaryRoot;
    this.directory = directory;
    // Each fork is started by setsid, in which the library looks at the real program first.
    if (!control.tracksSessions()) {
      objection =
          TouchRecorder.LIBRARY.objection().orElse("/proc or util-linux's setsid is missing");
    }
  }

  synchronized Optional<TouchRecorder> get() {
    if (recorder == null && objection == null) {
      try {
        recorder = TouchRecorder.start(temporaryRoot, directory);
      } catch (IOException e) {
        objection = String.valueOf(e.getMessage());
      }
    }
    return Optional.ofNullable(recorder);
  }

  synchronized Optional<String> objection() {
    return get().isPresent() ? Optional.empty() : Optional.ofNullable(objection);
  }

  synchronized void close() {
    if (recorder != null) {
      recorder.close();
    }
  }
}
