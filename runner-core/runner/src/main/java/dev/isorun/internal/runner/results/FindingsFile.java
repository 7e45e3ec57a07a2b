package dev.isorun.internal.runner.results;

import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes and reads the JSON of {@code bisect} and {@code audit}. */
public final class FindingsFile {
  private FindingsFile() {}

  /** Flushes the stream and leaves it open. */
  public static void write(List<Finding> findings, OutputStream out) throws IOException {
    JsonOutput.document(out, "findings", findings);
  }

  /**
   * Ignores unknown fields.
   *
   * @throws UsageException if the file holds something else, or cannot be read
   */
  public static List<Finding> read(Path file) {
    List<Finding> findings = new ArrayList<>();
    try (InputStream bytes = Files.newInputStream(file)) {
      JsonInput.read(
          bytes,
          (name, in) -> {
            if (name.equals("findings")) {
              JsonInput.forEach(in, Finding.class, findings::add);
            } else {
              in.skipChildren();
            }
          },
          "schemaVersion",
          "findings");
      return findings;
    } catch (IOException | UsageException e) {
      throw JsonInput.refusal(file, "findings", "isorun bisect --json FILE", e);
    }
  }
}
