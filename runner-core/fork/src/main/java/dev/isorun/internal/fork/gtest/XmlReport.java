package dev.isorun.internal.fork.gtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.LogSlice;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --gtest_output=xml} writes, for a run or for a listing. The JSON form is not used,
 * because 1.12 writes it wrongly when a global set-up fails.
 *
 * @param cases by {@code Suite.Case}, in the order in which the binary lists them
 * @param globalFailures those outside any suite, as in a global set-up
 * @param suiteFailures those of a suite's set-up or tear-down, which only 1.16 and later report
 */
record XmlReport(
    Map<String, Case> cases, List<String> globalFailures, Map<String, List<String>> suiteFailures) {
  /** How far a case got. */
  enum State {
    RAN,
    SKIPPED,
    DISABLED,
    /** Reported as completed, but with no start time: the global set-up skipped everything. */
    NEVER_STARTED
  }

  /**
   * @param parameter its value or type, for display
   * @param skips each with its file and line, like the failures
   */
  record Case(
      String suite,
      String name,
      @Nullable String parameter,
      State state,
      long durationMs,
      List<String> failures,
      List<String> skips) {}

  private static final int MOST_MESSAGES = 100;

  /** Null if there is no such file, or it is not whole. */
  static @Nullable XmlReport read(Path file) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    // A reader replaces the bytes that are not UTF-8, which GoogleTest copies from messages.
    try (Reader text = new InputStreamReader(Files.newInputStream(file), UTF_8)) {
      return read(factory.createXMLStreamReader(text));
    } catch (NoSuchFileException | XMLStreamException | NumberFormatException e) {
      return null;
    }
  }

  private static XmlReport read(XMLStreamReader xml) throws XMLStreamException {
    XmlReport report = new XmlReport(new LinkedHashMap<>(), new ArrayList<>(), new HashMap<>());
    String suite = "";
    List<String> failures = report.globalFailures;
    List<String> skips = new ArrayList<>();
    while (xml.hasNext()) {
      if (xml.next() != XMLStreamReader.START_ELEMENT) {
        continue;
      }
      switch (xml.getLocalName()) {
        case "testsuite" -> suite = attribute(xml, "name");
        case "testcase" -> {
          Case found = caseAt(xml, suite);
          failures = found.name().isEmpty() ? report.failuresAround(suite) : found.failures();
          skips = found.skips();
          if (!found.name().isEmpty()) {
            report.cases.put(suite + "." + found.name(), found);
          }
        }
        case "failure" -> add(failures, attribute(xml, "message"));
        case "skipped" -> add(skips, attribute(xml, "message"));
        default -> {}
      }
    }
    return report;
  }

  private List<String> failuresAround(String suite) {
    return suite.equals("NonTestSuiteFailure")
        ? globalFailures
        : suiteFailures.computeIfAbsent(suite, name -> new ArrayList<>());
  }

  private static Case caseAt(XMLStreamReader xml, String suite) {
    State state = State.RAN;
    if (attribute(xml, "status").equals("notrun")) {
      state = State.DISABLED;
    } else if (attribute(xml, "result").equals("skipped")) {
      state = State.SKIPPED;
    } else if (attribute(xml, "timestamp").startsWith("19")) {
      // Time zero, which is in 1969 west of Greenwich.
      state = State.NEVER_STARTED;
    }
    String value = xml.getAttributeValue(null, "value_param");
    String seconds = attribute(xml, "time");
    return new Case(
        suite,
        attribute(xml, "name"),
        value != null ? value : xml.getAttributeValue(null, "type_param"),
        state,
        seconds.isEmpty() ? 0 : Math.round(Double.parseDouble(seconds.replace(',', '.')) * 1000),
        new ArrayList<>(),
        new ArrayList<>());
  }

  /** GoogleTest puts a line break between the place and the text. */
  private static void add(List<String> messages, String message) {
    if (messages.size() < MOST_MESSAGES) {
      String kept = message.substring(0, Math.min(message.length(), LogSlice.KEPT_BYTES));
      messages.add(kept.replaceFirst("\n", ": ").strip());
    }
  }

  private static String attribute(XMLStreamReader xml, String name) {
    return requireNonNullElse(xml.getAttributeValue(null, name), "");
  }
}
