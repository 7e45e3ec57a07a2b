package dev.isorun.internal.runner.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.report.JunitTestCase.Verdict;
import dev.isorun.internal.runner.results.Results;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.support.AtomicFile;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** JUnit XML in Surefire's schema, which allows one {@code testsuite} to a file. */
public final class JunitXml {

  private static final int LONGEST_NAME = 200;

  /** The numbers that a suite's first tag gives, and so are needed before its tests. */
  private static final class Totals {
    private final int[] verdicts = new int[Verdict.values().length];
    private int tests;

    private long millis;

    void add(TestResult test) {
      verdicts[new JunitTestCase(test).verdict().ordinal()]++;
      tests++;
      millis += test.outcome().durationMs();
    }

    String start(String name, long durationMs) {
      return """
      <?xml version="1.0" encoding="UTF-8"?>
      <testsuite name="%s" time="%s" tests="%s" errors="%s" skipped="%s" failures="%s">
      """
          .formatted(
              ReportText.attribute(name),
              JunitTestCase.seconds(durationMs),
              tests,
              verdicts[Verdict.ERROR.ordinal()],
              verdicts[Verdict.SKIPPED.ordinal()],
              verdicts[Verdict.FAILURE.ordinal()]);
    }
  }

  private JunitXml() {}

  /** All tests as one suite. A class name that several modules have gets its module in front. */
  public static void write(Results results, Path file) {
    Totals totals = new Totals();
    Map<String, String> modules = new HashMap<>();
    Set<String> ambiguous = new HashSet<>();
    results.forEachTest(
        test -> {
          totals.add(test);
          String module = requireNonNullElse(test.module(), "");
          if (!modules.computeIfAbsent(className(test), name -> module).equals(module)) {
            ambiguous.add(className(test));
          }
        });
    writeSuite(
        file,
        totals.start("isorun", results.run().durationMs()),
        results.tests(),
        test -> ambiguous.contains(className(test)) ? qualified(test, "::") : className(test));
  }

  /** One {@code TEST-[module-]class.xml} for each class. Other files there are left alone. */
  public static void writePerClass(Results results, Path directory) {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
    } catch (IOException e) {
      throw IoErrors.cannot("write reports in " + directory, e);
    }
    // The tests of a class need not be neighbours.
    Map<String, List<String>> idsByClass = new LinkedHashMap<>();
    results.forEachTest(
        test ->
            idsByClass
                .computeIfAbsent(qualified(test, "::"), key -> new ArrayList<>())
                .add(test.id()));
    Set<String> taken = new HashSet<>();
    Function<String, TestResult> read = id -> results.find(id).orElseThrow();
    for (List<String> ids : idsByClass.values()) {
      TestResult first = read.apply(ids.get(0));
      Totals totals = new Totals();
      ids.stream().map(read).forEach(totals::add);
      writeSuite(
          directory.resolve(fileName(first, taken)),
          totals.start(className(first), totals.millis),
          ids.stream().map(read),
          JunitXml::className);
    }
  }

  private static void writeSuite(
      Path file, String start, Stream<TestResult> tests, Function<TestResult, String> className) {
    AtomicFile.writeOrFail(
        file,
        out -> {
          out.write(start.getBytes(UTF_8));
          for (Iterator<TestResult> each = tests.iterator(); each.hasNext(); ) {
            TestResult test = each.next();
            out.write(new JunitTestCase(test).xml(className.apply(test)).getBytes(UTF_8));
          }
          out.write("</testsuite>\n".getBytes(UTF_8));
        });
  }

  /** Short and ASCII, and distinct even where the file system ignores case. */
  private static String fileName(TestResult test, Set<String> taken) {
    String name = qualified(test, "-").replaceAll("[^A-Za-z0-9_$.-]", "_");
    if (name.length() > LONGEST_NAME || !taken.add(name.toLowerCase(Locale.ROOT))) {
      name = name.substring(0, Math.min(name.length(), LONGEST_NAME));
      name += "-" + new Digest().add(qualified(test, "::")).hex();
    }
    return "TEST-" + name + ".xml";
  }

  private static String qualified(TestResult test, String separator) {
    return (test.module() == null ? "" : test.module() + separator) + className(test);
  }

  private static String className(TestResult test) {
    return requireNonNullElse(test.className(), "isorun");
  }
}
