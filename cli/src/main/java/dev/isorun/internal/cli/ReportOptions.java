package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.report.HtmlReport;
import dev.isorun.internal.runner.report.JunitXml;
import dev.isorun.internal.runner.report.MarkdownReport;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which reports to write, and where. */
final class ReportOptions {
  @Option(names = "--json", paramLabel = "FILE", description = "Write the results; - is stdout.")
  @Nullable Path json;

  @Option(names = "--junit-xml", paramLabel = "FILE", description = "Write JUnit XML.")
  @Nullable Path junitXml;

  @Option(
      names = "--reports-dir",
      paramLabel = "DIR",
      description = "Write JUnit XML, one file per class.")
  @Nullable Path reportsDir;

  @Option(names = "--html", paramLabel = "FILE", description = "Write a self-contained page.")
  @Nullable Path html;

  @Option(names = "--markdown", paramLabel = "FILE", description = "Write a summary; - is stdout.")
  @Nullable Path markdown;

  static boolean isStdout(@Nullable Path file) {
    return file != null && file.toString().equals("-");
  }

  boolean usesStdout() {
    return isStdout(json) || isStdout(markdown);
  }

  void requireOne() {
    if (Stream.of(json, junitXml, reportsDir, html, markdown).allMatch(Objects::isNull)) {
      throw new UsageException(
          "name a report to write: --json, --junit-xml, --reports-dir, --html or --markdown");
    }
  }

  /** Refuses what would fail only after the work is done, or would replace one of the inputs. */
  void check(List<Path> inputs) {
    if (isStdout(junitXml) || isStdout(reportsDir) || isStdout(html)) {
      throw new UsageException("only --json and --markdown can go to stdout: name a file");
    }
    if (reportsDir != null && Files.isRegularFile(reportsDir)) {
      throw new UsageException(reportsDir + " is a file: name a directory for --reports-dir");
    }
    Stream.of(json, junitXml, reportsDir, html, markdown)
        .filter(Objects::nonNull)
        .forEach(ReportOptions::checkCreatable);
    List<Path> taken = new ArrayList<>(inputs);
    for (Path file : Arrays.asList(json, junitXml, html, markdown)) {
      if (file == null) {
        continue;
      }
      if (Files.isDirectory(file)) {
        throw new UsageException(file + " is a directory: name a file for the report");
      }
      if (taken.stream().anyMatch(other -> isSame(file, other))) {
        throw new UsageException(file + " is named twice: give each report a file of its own");
      }
      taken.add(file);
    }
  }

  private static void checkCreatable(Path file) {
    Path above = file.toAbsolutePath();
    if (isStdout(file) || Files.exists(above)) {
      return;
    }
    while (above != null && !Files.exists(above)) {
      above = above.getParent();
    }
    if (above != null && !(Files.isDirectory(above) && Files.isWritable(above))) {
      throw new UsageException(
          "cannot create %s: %s is not a directory that can be written to. Name another place"
              .formatted(file, above));
    }
  }

  private static boolean isSame(Path file, Path other) {
    try {
      // A device such as /dev/null loses nothing by being named twice.
      return Files.exists(file)
          ? Files.isRegularFile(file) && Files.isSameFile(file, other)
          : file.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
    } catch (IOException e) {
      return false;
    }
  }

  void writeJson(Results results) {
    if (isStdout(json)) {
      ResultsFile.write(results, System.out);
    } else if (json != null) {
      ResultsFile.write(results, json);
    }
  }

  void write(Results results, List<Finding> findings) {
    writeJson(results);
    if (junitXml != null) {
      JunitXml.write(results, junitXml);
    }
    if (reportsDir != null) {
      JunitXml.writePerClass(results, reportsDir);
    }
    if (html != null) {
      HtmlReport.write(results, findings, html);
    }
    if (isStdout(markdown)) {
      System.out.print(MarkdownReport.text(results, findings));
      System.out.flush();
    } else if (markdown != null) {
      MarkdownReport.write(results, findings, markdown);
    }
    checkStdout();
  }

  /** A PrintStream keeps its failures to itself. */
  void checkStdout() {
    if (usesStdout() && System.out.checkError()) {
      throw new SetupException("cannot write to stdout: its disk is full, or its reader has gone");
    }
  }
}
