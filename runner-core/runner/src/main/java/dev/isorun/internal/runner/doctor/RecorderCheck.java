package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whether what forks touch can be recorded, found out by recording a process. */
final class RecorderCheck {
  private static final String NAME = "recorder";

  private RecorderCheck() {}

  static Check run() {
    Path scratch = null;
    try {
      scratch = Files.createTempDirectory("isorun-doctor-");
      try (ForkHost host = new ForkHost(scratch)) {
        return host.whyNoRecorder()
            .map(RecorderCheck::missing)
            .orElseGet(() -> Check.found(NAME, "forks that would meet are kept apart"));
      }
    } catch (IOException | SetupException e) {
      return Check.of(Check.State.PROBLEM, NAME, "it could not be tried: " + e.getMessage());
    } finally {
      if (scratch != null) {
        FileTrees.delete(scratch);
      }
    }
  }

  private static Check missing(String why) {
    return Check.of(
        Check.State.MISSING,
        NAME,
        "forks are not kept apart, because %s\nThey run one at a time, unless the build or --jobs says otherwise."
            .formatted(why));
  }
}
