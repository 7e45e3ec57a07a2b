package dev.isorun.internal.runner.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.support.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * One {@code testcase} of a build's JUnit XML.
 *
 * @param suite the name of the {@code testsuite} around it
 * @param status passed, failed or skipped
 */
record BuildCase(String suite, String className, String name, Status status) {
  /** Those of a file, or of every {@code TEST-*.xml} beneath a directory. */
  static List<BuildCase> readAll(Path source) {
    try (Stream<Path> found = Files.walk(source)) {
      List<BuildCase> cases = new ArrayList<>();
      for (Path file :
          found
              .filter(path -> path.equals(source) || isReport(source.relativize(path)))
              .sorted()
              .toList()) {
        if (!Files.isDirectory(file)) {
          read(file, cases);
        }
      }
      return cases;
    } catch (IOException e) {
      throw new UsageException("cannot read " + source + ": " + IoErrors.reason(e));
    } catch (UncheckedIOException e) {
      throw new UsageException(
          "cannot read " + source + ": " + IoErrors.reason(requireNonNull(e.getCause())));
    }
  }

  /** TestNG writes a second copy of its results to a folder of its own. */
  private static boolean isReport(Path relative) {
    return relative.toFile().getName().matches("TEST-.*\\.xml")
        && !relative.toString().contains("junitreports");
  }

  private static void read(Path file, List<BuildCase> into) throws IOException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    String suite = "";
    BuildCase open = null;
    try (InputStream bytes = Files.newInputStream(file)) {
      for (XMLStreamReader in = factory.createXMLStreamReader(bytes); in.hasNext(); ) {
        int event = in.next();
        if (event == XMLStreamConstants.END_ELEMENT
            && open != null
            && in.getLocalName().equals("testcase")) {
          into.add(open);
          open = null;
        } else if (event == XMLStreamConstants.START_ELEMENT) {
          switch (in.getLocalName()) {
            case "testsuite" -> suite = attribute(in, "name");
            case "testcase" ->
                open =
                    new BuildCase(
                        suite, attribute(in, "classname"), attribute(in, "name"), Status.PASSED);
            case "failure", "error" -> open = open == null ? null : open.with(Status.FAILED);
            case "skipped" -> open = open == null ? null : open.with(Status.SKIPPED);
            default -> {}
          }
        }
      }
    } catch (XMLStreamException e) {
      String where = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNumber();
      throw new UsageException(
          file
              + " is not well-formed XML"
              + where
              + ": run the build again, or name its other reports");
    }
  }

  private static String attribute(XMLStreamReader in, String name) {
    return requireNonNullElse(in.getAttributeValue(null, name), "");
  }

  private BuildCase with(Status other) {
    return new BuildCase(suite, className, name, other);
  }

  /** Its class and name, for people. */
  String label() {
    String owner = className.isEmpty() ? suite : className;
    return name.isEmpty() ? owner : owner + "#" + name;
  }
}
