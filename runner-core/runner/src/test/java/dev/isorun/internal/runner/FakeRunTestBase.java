package dev.isorun.internal.runner;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test workers to script, and a run of them that is closed afterwards. */
abstract class FakeRunTestBase {
  @TempDir Path directory;
  final FakeWorkers workers = new FakeWorkers();
  FakeRun fake;

  FakeRun fake() throws IOException {
    fake = new FakeRun(directory, workers);
    return fake;
  }

  @AfterEach
  void close() {
    fake.close();
  }
}
