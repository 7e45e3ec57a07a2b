package dev.isorun.internal.runner.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.runner.support.AtomicFile;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;

/** Writes a report as UTF-8, whole or not at all. */
final class ReportFile {
  /** The text of a report. */
  interface Content {
    void writeTo(Writer out) throws IOException;
  }

  private ReportFile() {}

  static void write(Path file, Content content) {
    AtomicFile.writeOrFail(
        file,
        bytes -> {
          Writer out = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8));
          content.writeTo(out);
          out.flush();
        });
  }
}
