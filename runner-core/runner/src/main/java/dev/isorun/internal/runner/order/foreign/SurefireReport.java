package dev.isorun.internal.runner.order.foreign;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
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
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * One {@code TEST-*.xml} file.
 *
 * @param timestamp when the class began; only recent versions of Surefire write it
 * @param modified the file's time
 * @param methods as {@code class#method}, in their order
 */
record SurefireReport(
    String name,
    @Nullable Instant timestamp,
    Instant modified,
    List<String> methods,
    Map<String, String> properties) {
  private static final int MAX_DEPTH = 8;

  /** Those anywhere beneath a directory, as CI archives keep them. Adds to {@code unreadable}. */
  static List<SurefireReport> readAll(Path directory, List<Path> unreadable) throws IOException {
    List<SurefireReport> reports = new ArrayList<>();
    try (Stream<Path> files = Files.walk(directory, MAX_DEPTH)) {
      for (Path file :
          files.filter(path -> path.toFile().getName().matches("TEST-.*\\.xml")).toList()) {
        try {
          reports.add(read(file));
        } catch (UsageException noReport) {
          unreadable.add(file);
        }
      }
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    if (reports.isEmpty()) {
      throw new UsageException(
          directory
              + " holds no TEST-*.xml that can be read: name a surefire-reports directory, or a Maven log");
    }
    return reports;
  }

  static SurefireReport read(Path file) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    String name = null;
    Instant timestamp = null;
    List<String> methods = new ArrayList<>();
    Map<String, String> properties = new HashMap<>();
    try (InputStream bytes = Files.newInputStream(file)) {
      XMLStreamReader in = factory.createXMLStreamReader(bytes);
      while (in.hasNext()) {
        if (in.next() != XMLStreamConstants.START_ELEMENT) {
          continue;
        }
        switch (in.getLocalName()) {
          case "testsuite" -> {
            name = attribute(in, "name");
            timestamp = time(attribute(in, "timestamp"));
          }
          case "property" -> properties.put(attribute(in, "name"), attribute(in, "value"));
          case "testcase" ->
              methods.add(
                  attribute(in, "classname") + "#" + attribute(in, "name").split("[(\\[{]", 2)[0]);
          default -> {}
        }
      }
    } catch (XMLStreamException e) {
      // A JVM that died leaves its report cut off, and what came before the cut still counts.
    }
    if (name == null) {
      throw new UsageException(file + " is not a Surefire report: it has no testsuite");
    }
    return new SurefireReport(
        name, timestamp, Files.getLastModifiedTime(file).toInstant(), methods, properties);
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
