package dev.isorun.internal.runner.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * One file of a build's JUnit XML, as far as it is well-formed: a JVM that died leaves it cut off.
 *
 * @param name that of its last {@code testsuite}; null if it has none
 * @param timestamp when that began; only recent versions of Surefire write it
 * @param modified the file's time
 * @param brokenAt the line at which it stops being XML; 0 if it is whole
 */
public record JunitReport(
    @Nullable String name,
    @Nullable Instant timestamp,
    Instant modified,
    List<Case> cases,
    Map<String, String> properties,
    int brokenAt) {
  /** CTest writes these as the messages of skips, although each fails its run. */
  private static final Set<String> NOT_STARTED_BY_CTEST =
      Set.of(
          "Failed to change working directory",
          "Failed to start",
          "Fixture dependency failed",
          "Insufficient resources",
          "Invalid Test Properties",
          "Missing Configuration",
          "Required Files Missing",
          "Unable to find executable");

  /**
   * One {@code testcase}.
   *
   * @param suite the name of the {@code testsuite} around it
   * @param status passed, failed or skipped
   */
  public record Case(String suite, String className, String name, Status status) {
    /** Its class and name, for people. */
    public String label() {
      String owner = className.isEmpty() ? suite : className;
      return name.isEmpty() || name.equals(owner) ? owner : owner + "#" + name;
    }
  }

  /** This file, or every {@code TEST-*.xml} beneath this directory. */
  public static List<Path> filesIn(Path source) throws IOException {
    try (Stream<Path> found = Files.walk(source)) {
      return found
          .filter(path -> path.equals(source) || path.toFile().getName().matches("TEST-.*\\.xml"))
          .filter(path -> !Files.isDirectory(path))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  public static JunitReport read(Path file) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    String name = null;
    Instant timestamp = null;
    List<Case> cases = new ArrayList<>();
    Map<String, String> properties = new HashMap<>();
    boolean inCase = false;
    int brokenAt = 0;
    try (InputStream bytes = Files.newInputStream(file)) {
      for (XMLStreamReader in = factory.createXMLStreamReader(bytes); in.hasNext(); ) {
        if (in.next() != XMLStreamConstants.START_ELEMENT) {
          inCase &= !(in.isEndElement() && in.getLocalName().equals("testcase"));
          continue;
        }
        switch (in.getLocalName()) {
          case "testsuite" -> {
            name = attribute(in, "name");
            timestamp = time(attribute(in, "timestamp"));
          }
          case "property" -> properties.put(attribute(in, "name"), attribute(in, "value"));
          case "testcase" -> {
            String suite = requireNonNullElse(name, "");
            Status status =
                attribute(in, "status").equals("disabled") ? Status.SKIPPED : Status.PASSED;
            cases.add(new Case(suite, attribute(in, "classname"), attribute(in, "name"), status));
            inCase = true;
          }
          case "failure", "error", "skipped" -> {
            if (inCase) {
              Case open = cases.remove(cases.size() - 1);
              boolean skipped =
                  in.getLocalName().equals("skipped")
                      && !NOT_STARTED_BY_CTEST.contains(attribute(in, "message"));
              Status status = skipped ? Status.SKIPPED : Status.FAILED;
              cases.add(new Case(open.suite, open.className, open.name, status));
            }
          }
          default -> {}
        }
      }
    } catch (XMLStreamException e) {
      brokenAt = e.getLocation() == null ? 1 : Math.max(1, e.getLocation().getLineNumber());
    }
    Instant modified = Files.getLastModifiedTime(file).toInstant();
    return new JunitReport(name, timestamp, modified, cases, properties, brokenAt);
  }

  private static String attribute(XMLStreamReader in, String name) {
    return requireNonNullElse(in.getAttributeValue(null, name), "");
  }

  private static @Nullable Instant time(String text) {
    try {
      return OffsetDateTime.parse(text.matches(".*T[\\d:.]+") ? text + "Z" : text).toInstant();
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
