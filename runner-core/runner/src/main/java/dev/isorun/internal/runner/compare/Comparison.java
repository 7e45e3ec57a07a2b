package dev.isorun.internal.runner.compare;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.InvocationNames;
import dev.isorun.internal.runner.results.JunitReport;
import dev.isorun.internal.runner.results.JunitReport.Case;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Pairs each test of a run with one in the build's reports. Surefire, Gradle and the frameworks all
 * name tests differently, so pairs are made in rounds, from the surest kind of match to the
 * loosest.
 */
public final class Comparison {
  private static final Pattern METHOD = Pattern.compile("[^(\\[{ :]*");
  private static final Pattern PARAMETERS =
      Pattern.compile("(\\([^()]*\\)|\\{[^{}]*})(\\[\\d+])*$");
  private static final Pattern INDEX = Pattern.compile("\\[(\\d+)]");

  /** The names that builds give to a failure or a skip of a whole class. */
  private static final Set<String> WHOLE_CLASS =
      Set.of("", "initializationError", "executionError", "classMethod");

  /** One way to derive a name that is the same on both sides. */
  private record Naming(Function<Case, String> ofBuild, Function<OwnCase, String> ofOwn) {
    Naming {
      ofBuild = ofBuild.andThen(InvocationNames::withoutAddresses);
      ofOwn = ofOwn.andThen(InvocationNames::withoutAddresses);
    }
  }

  private static final List<Naming> NAMINGS =
      List.of(
          // Surefire puts a Spock feature's name before that of each of its iterations.
          new Naming(Case::name, test -> test.method() + " " + test.displayName()),
          // In Kotlin, a method's name may hold spaces and parentheses.
          new Naming(
              test -> PARAMETERS.matcher(test.name()).replaceFirst("") + indices(test),
              test -> test.method() + test.indices()),
          new Naming(test -> method(test) + indices(test), test -> test.method() + test.indices()),
          new Naming(Case::name, OwnCase::displayName),
          new Naming(Comparison::method, OwnCase::method),
          new Naming(Case::name, OwnCase::method),
          // Surefire gives Kotest's tests no names.
          new Naming(Case::name, test -> test.method().isEmpty() ? "" : "?"),
          // With an old TestNG it can have only the class, in brackets, for a factory's tests.
          new Naming(Case::name, test -> "(" + test.owner() + ")"));

  private final List<OwnCase> all;
  private final Set<OwnCase> paired = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<String> differing = new ArrayList<>();
  private final int reported;
  private List<Case> unpaired;

  Comparison(List<OwnCase> own, List<Case> build) {
    this.all = own;
    this.unpaired = build;
    this.reported = build.size();
    for (boolean exactClass : List.of(true, false)) {
      for (Naming naming : NAMINGS) {
        pair(naming, exactClass, Status::key);
        pair(naming, exactClass, status -> "");
      }
    }
    pairContainers();
  }

  /**
   * @param reports JUnit XML files, or directories that hold them
   */
  public static Comparison of(Results results, List<Path> reports) {
    List<Case> build = reports.stream().flatMap(source -> casesIn(source).stream()).toList();
    if (build.isEmpty()) {
      throw new UsageException(
          "the reports hold no test: run the build, and name its target/surefire-reports or build/test-results");
    }
    List<OwnCase> ofCTest = CTestCases.allIn(results, build);
    return new Comparison(ofCTest.isEmpty() ? OwnCase.allIn(results) : ofCTest, build);
  }

  /** Those of a file, or of every report beneath a directory. */
  static List<Case> casesIn(Path source) {
    List<Case> cases = new ArrayList<>();
    try {
      for (Path file : JunitReport.filesIn(source)) {
        // TestNG writes a second copy of its results to a folder of its own.
        if (source.relativize(file).toString().contains("junitreports")) {
          continue;
        }
        JunitReport report = JunitReport.read(file);
        if (report.brokenAt() > 0) {
          throw new UsageException(
              "%s is not well-formed XML at line %s: run the build again, or name its other reports"
                  .formatted(file, report.brokenAt()));
        }
        cases.addAll(report.cases());
      }
    } catch (IOException e) {
      throw new UsageException("cannot read " + source + ": " + IoErrors.reason(e));
    }
    return cases;
  }

  private static String method(Case test) {
    // Surefire puts the class before the name of a POJO test.
    Matcher method = METHOD.matcher(test.name().replace(test.className() + ".", ""));
    return method.lookingAt() && !method.group().isEmpty() ? method.group() : test.name() + "?";
  }

  /**
   * Jupiter's indices follow the parameters, JUnit 4's count from 0, and TestNG shows arguments.
   */
  private static List<Integer> indices(Case test) {
    if (test.name().matches(".*]\\(\\d+\\)")) {
      return List.of(-1);
    }
    int first = test.name().matches(".*[)}].*") ? 0 : 1;
    return INDEX
        .matcher(test.name())
        .results()
        .filter(index -> index.group(1).length() < 9)
        .map(index -> Integer.parseInt(index.group(1)) + first)
        .toList();
  }

  /** {@code statusKey} gives what the statuses of a pair must have in common. */
  private void pair(Naming naming, boolean exactClass, Function<Status, String> statusKey) {
    Map<List<String>, Deque<OwnCase>> byKey = new HashMap<>();
    for (OwnCase test : all) {
      for (String className :
          paired.contains(test)
              ? Set.<String>of()
              : exactClass ? Set.of(test.owner()) : test.classNames()) {
        byKey
            .computeIfAbsent(
                List.of(className, naming.ofOwn().apply(test), statusKey.apply(test.status())),
                key -> new ArrayDeque<>())
            .add(test);
      }
    }
    List<Case> left = new ArrayList<>();
    for (Case test : unpaired) {
      OwnCase partner = null;
      for (String className :
          exactClass ? List.of(test.className()) : List.of(test.className(), test.suite())) {
        Deque<OwnCase> candidates =
            byKey.getOrDefault(
                List.of(className, naming.ofBuild().apply(test), statusKey.apply(test.status())),
                new ArrayDeque<>());
        while (partner == null && !candidates.isEmpty()) {
          OwnCase next = candidates.remove();
          partner = paired.add(next) ? next : null;
        }
      }
      if (partner == null) {
        left.add(test);
      } else if (partner.status() != test.status()) {
        differing.add(
            "%s: %s in isorun, %s in the build"
                .formatted(partner.label(), partner.status().key(), test.status().key()));
      }
    }
    unpaired = left;
  }

  /**
   * A build reports a class that failed or was skipped as one case, where isorun charges each of
   * its tests. It also reports a Spock feature beside its iterations.
   */
  private void pairContainers() {
    List<Case> left = new ArrayList<>();
    for (Case test : unpaired) {
      boolean wholeClass =
          test.status() != Status.PASSED
              && (WHOLE_CLASS.contains(test.name()) || test.name().equals(test.className()));
      List<OwnCase> inside =
          all.stream()
              .filter(own -> wholeClass ? own.status() == test.status() : isFeatureOf(test, own))
              .filter(
                  own ->
                      own.classNames().contains(test.className())
                          || own.classNames().contains(test.suite()))
              .toList();
      paired.addAll(wholeClass ? inside : List.of());
      if (inside.isEmpty()) {
        left.add(test);
      }
    }
    unpaired = left;
  }

  private static boolean isFeatureOf(Case test, OwnCase own) {
    return test.status() == Status.PASSED
        && !own.indices().isEmpty()
        && own.method().equals(test.name())
        && own.label().endsWith(own.displayName());
  }

  /**
   * A skipped test is not extra: builds leave some out of their reports, and neither side ran it.
   * Nor is a JUnit 4 suite without members, which the Vintage engine counts as a test.
   */
  private List<OwnCase> extra() {
    return all.stream()
        .filter(test -> !paired.contains(test) && test.status() != Status.SKIPPED)
        .filter(test -> !test.isClass() || test.status() != Status.PASSED)
        .toList();
  }

  /** One line for each test that is missing, extra or differing. Empty if the two runs agree. */
  public List<String> differences() {
    List<String> lines = new ArrayList<>();
    unpaired.forEach(
        test ->
            lines.add("missing    " + test.label() + ": " + test.status().key() + " in the build"));
    extra()
        .forEach(
            test ->
                lines.add(
                    "extra      " + test.label() + ": " + test.status().key() + " in isorun"));
    differing.forEach(line -> lines.add("differing  " + line));
    return lines;
  }

  public String summary() {
    String counts =
        "%d missing, %d extra, %d differing"
            .formatted(unpaired.size(), extra().size(), differing.size());
    return "%d tests in isorun's results, %d in the build's reports: %s"
        .formatted(all.size(), reported, differences().isEmpty() ? "no difference" : counts);
  }
}
