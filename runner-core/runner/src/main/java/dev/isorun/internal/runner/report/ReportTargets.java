package dev.isorun.internal.runner.report;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.FindingsFile;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which reports to write, and where. A report goes to {@code stdout} if its file is {@code -}. */
public final class ReportTargets {
  private final @Nullable Path json;
  private final @Nullable Path junitXml;
  private final @Nullable Path reportsDir;
  private final @Nullable Path html;
  private final @Nullable Path markdown;
  private final @Nullable Path events;
  private final PrintStream stdout;

  public ReportTargets(Options options, PrintStream stdout) {
    this.json = options.find(Option.JSON);
    this.junitXml = options.find(Option.JUNIT_XML);
    this.reportsDir = options.find(Option.REPORTS_DIR);
    this.html = options.find(Option.HTML);
    this.markdown = options.find(Option.MARKDOWN);
    this.events = options.find(Option.EVENTS);
    this.stdout = stdout;
  }

  private static boolean isStdout(@Nullable Path file) {
    return file != null && file.toString().equals("-");
  }

  /** If so, what is meant for people has to go to stderr. */
  public boolean usesStdout() {
    return isStdout(json) || isStdout(markdown) || isStdout(events);
  }

  public void requireOne() {
    if (Stream.of(json, junitXml, reportsDir, html, markdown).allMatch(Objects::isNull)) {
      throw new UsageException(
          "name a report to write: --json, --junit-xml, --reports-dir, --html or --markdown");
    }
  }

  /** Null unless events are asked for. */
  public @Nullable EventStream openEvents() {
    if (events == null) {
      return null;
    }
    return isStdout(events) ? EventStream.to(stdout) : EventStream.open(events);
  }

  /** Writes what {@code bisect} or {@code audit} found. */
  public void write(List<Finding> findings) {
    writeJson(out -> FindingsFile.write(findings, out));
    if (html != null) {
      try (Journal noTests = Journal.temporary()) {
        HtmlReport.write(noTests, findings, html);
      }
    }
    checkStdout();
  }

  /** Refuses what would fail only after the work is done, or would replace one of the inputs. */
  public void check(List<Path> inputs) {
    if (isStdout(junitXml) || isStdout(reportsDir) || isStdout(html)) {
      throw new UsageException("only --json and --markdown can go to stdout: name a file");
    }
    if (isStdout(events) && (isStdout(json) || isStdout(markdown))) {
      throw new UsageException(
          "--events and a report cannot both go to stdout: name a file for one");
    }
    if (reportsDir != null && Files.isRegularFile(reportsDir)) {
      throw new UsageException(reportsDir + " is a file: name a directory for --reports-dir");
    }
    Stream.of(json, junitXml, reportsDir, html, markdown)
        .filter(Objects::nonNull)
        .forEach(ReportTargets::checkCreatable);
    List<Path> taken = new ArrayList<>(inputs);
    for (Path file : Arrays.asList(events, json, junitXml, html, markdown)) {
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

  private void writeJson(AtomicFile.Content content) {
    if (isStdout(json)) {
      try {
        content.writeTo(stdout);
      } catch (IOException e) {
        throw IoErrors.cannot("write to stdout", e);
      }
    } else if (json != null) {
      AtomicFile.writeOrFail(json, content);
    }
  }

  public void write(Results results, List<Finding> findings) {
    writeJson(out -> ResultsFile.write(results, out));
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
      stdout.print(MarkdownReport.text(results, findings));
      stdout.flush();
    } else if (markdown != null) {
      MarkdownReport.write(results, findings, markdown);
    }
    checkStdout();
  }

  /** A PrintStream throws nothing when a write fails, so it has to be asked. */
  private void checkStdout() {
    if (usesStdout() && stdout.checkError()) {
      throw new SetupException("cannot write to stdout: its disk is full, or its reader has gone");
    }
  }
}
