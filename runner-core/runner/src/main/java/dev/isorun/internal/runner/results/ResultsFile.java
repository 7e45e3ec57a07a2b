package dev.isorun.internal.runner.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.AtomicFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Writes and opens results.json. */
public final class ResultsFile {
  private static final byte[] JOURNAL_START = ("{\"" + Journal.MARK + "\"").getBytes(UTF_8);

  /** A finding as the file has it, with its sentence. */
  record InWords(MatrixFinding finding, String text) {}

  private ResultsFile() {}

  /** Replaces the file in one step. */
  public static void write(Results results, Path file) {
    AtomicFile.writeOrFail(file, out -> write(results, out));
  }

  /** Flushes the stream and leaves it open. */
  public static void write(Results results, OutputStream out) throws IOException {
    JsonOutput.document(
        out,
        "run",
        results.run(),
        "summary",
        results.summary(),
        "tests",
        results.tests(),
        "forks",
        results.forks(),
        "matrixFindings",
        ConditionSearch.explainAll(results).stream()
            .map(found -> new InWords(found, found.text())));
  }

  /**
   * Opens a results.json or a journal. The results are copied to a temporary file, so {@code file}
   * may be a pipe, or be replaced afterwards.
   *
   * @throws UsageException if it is neither, or cannot be read
   */
  public static StoredResults open(Path file) {
    Journal results = Journal.temporary();
    boolean opened = false;
    try (InputStream bytes = Files.newInputStream(file);
        PushbackInputStream in = new PushbackInputStream(bytes, JOURNAL_START.length)) {
      byte[] start = in.readNBytes(JOURNAL_START.length);
      in.unread(start);
      if (Arrays.equals(start, JOURNAL_START)) {
        JournalRecovery.read(in, results);
      } else {
        JsonInput.read(
            in, (name, value) -> readField(name, value, results), "schemaVersion", "tests", "run");
      }
      opened = true;
      return results;
    } catch (IOException | UsageException e) {
      throw JsonInput.refusal(file, "results", "isorun run --json FILE", e);
    } finally {
      if (!opened) {
        results.close();
      }
    }
  }

  private static void readField(String name, JsonParser in, Journal into) throws IOException {
    switch (name) {
      case "run" ->
          into.finish(JsonInput.bind(in, RunInfo.class, Map.of("complete", true, "jobs", 1)));
      case "tests" ->
          JsonInput.forEach(
              in,
              TestResult.class,
              test -> {
                if (into.record(test) != null) {
                  throw JsonInput.invalid(in, "the id " + test.id() + " comes twice");
                }
              });
      case "forks" ->
          JsonInput.forEach(in, ForkRecord.class, fork -> into.record(into.forks().size(), fork));
      default -> in.skipChildren();
    }
  }
}
