package dev.isorun.internal.runner.order.foreign;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.results.JunitReport;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What could be read of a run that was made elsewhere.
 *
 * @param classes in the order in which they ran
 * @param properties of its JVM
 * @param recording isorun's own results, which need no recovering
 * @param gaps what could not be recovered, as sentences
 */
public record ForeignRun(
    List<RanClass> classes,
    Map<String, String> properties,
    RecordedRun recording,
    List<String> gaps) {
  /**
   * One test class of the run.
   *
   * @param methods {@code class#method} in their order; empty where that is not known
   * @param jvm the same for classes that shared a JVM; empty where that is not known
   */
  public record RanClass(String name, List<String> methods, String jvm) {}

  /** From Surefire's reports or their directory, Maven logs, and isorun's results, in any mix. */
  public static ForeignRun read(List<Path> sources) {
    List<JunitReport> reports = new ArrayList<>();
    List<Path> unreadable = new ArrayList<>();
    MavenLog log = new MavenLog();
    RecordedRun recording = RecordedRun.NONE;
    for (Path source : sources) {
      try {
        String name = source.toString();
        if (Files.isDirectory(source) || name.endsWith(".xml")) {
          reports.addAll(reportsIn(source, unreadable));
        } else if (name.endsWith(".json")) {
          recording = RecordedRun.read(source);
        } else {
          log.read(source);
        }
      } catch (IOException e) {
        throw new UsageException("cannot read " + source + ": " + IoErrors.reason(e));
      }
    }
    List<String> gaps = new ArrayList<>();
    unreadable.forEach(file -> gaps.add("not recovered: " + file + " is empty, or no report"));
    return join(reports, log, recording, gaps);
  }

  private static List<JunitReport> reportsIn(Path source, List<Path> unreadable)
      throws IOException {
    List<JunitReport> reports = new ArrayList<>();
    for (Path file : JunitReport.filesIn(source)) {
      JunitReport report = JunitReport.read(file);
      if (report.name() == null) {
        unreadable.add(file);
      } else {
        reports.add(report);
      }
    }
    if (reports.isEmpty()) {
      throw new UsageException(
          source
              + (Files.isDirectory(source)
                  ? " holds no TEST-*.xml that can be read: name a surefire-reports directory, or a Maven log"
                  : " is not a Surefire report: it has no testsuite"));
    }
    return reports;
  }

  private static ForeignRun join(
      List<JunitReport> reports, MavenLog log, RecordedRun recording, List<String> gaps) {
    Map<String, RanClass> classes = new LinkedHashMap<>();
    log.classes.forEach(name -> classes.put(name, new RanClass(name, List.of(), "")));
    Map<String, String> properties = new TreeMap<>(log.properties);
    boolean stamped = reports.stream().allMatch(report -> report.timestamp() != null);
    Comparator<JunitReport> byTime =
        stamped
            ? Comparator.comparing(report -> requireNonNull(report.timestamp()))
            : Comparator.comparing(JunitReport::modified);
    for (JunitReport report :
        reports.stream()
            .sorted(byTime.thenComparing(report -> requireNonNull(report.name())))
            .toList()) {
      String jvm = report.properties().getOrDefault("sun.java.command", "");
      String name = requireNonNull(report.name());
      List<String> methods =
          report.cases().stream()
              .map(test -> test.className() + "#" + test.name().split("[(\\[{]", 2)[0])
              .toList();
      classes.put(name, new RanClass(name, methods, jvm));
      properties.putAll(report.properties());
    }
    if (log.classes.isEmpty() && !stamped && reports.size() > 1) {
      boolean distinct = reports.stream().map(JunitReport::modified).distinct().count() > 1;
      gaps.add(
          (distinct
                  ? "not recovered for sure: the order of classes is that of the files' times, which copying can change"
                  : "not recovered: the order of classes, as the reports all have one time")
              + ". Add the Maven log with another --from");
    }
    if (!log.classes.isEmpty() && reports.isEmpty()) {
      gaps.add(
          "not recovered: the order of methods, and which classes shared a JVM. Add surefire-reports with another --from");
    }
    if (log.overlapped && reports.isEmpty()) {
      gaps.add("classes ran side by side, in several forks or threads");
    }
    if (!classes.isEmpty()) {
      gaps.add(
          "not recovered: "
              + (properties.isEmpty() ? "the JDK, " : "")
              + "the environment variables and JVM arguments");
    }
    return new ForeignRun(List.copyOf(classes.values()), properties, recording, gaps);
  }
}
