package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import org.apache.maven.execution.MavenSession;

/** The probe's answer, which the runner's {@code BuildFacts} reads. */
final class FactsFile {
  private FactsFile() {}

  /** Synchronized, because under -T several modules report at once. */
  static synchronized void append(MavenSession session, Message section) {
    try {
      Files.write(
          Paths.get(ProbeOption.OUTPUT.in(session)), section.encode(), StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
