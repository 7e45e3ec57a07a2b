package dev.isorun.internal.runner.project.maven;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** The modules that a POM lists, in any of its profiles. */
final class PomModules {
  private static final String ELEMENTS =
      "/project(/profiles/profile)?/(modules/module|subprojects/subproject)";

  private PomModules() {}

  static List<String> in(Path pom) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    // Maven knows HTML's entities, which POMs use in the names of developers.
    factory.setProperty(XMLInputFactory.IS_REPLACING_ENTITY_REFERENCES, false);
    List<String> modules = new ArrayList<>();
    try (InputStream bytes = Files.newInputStream(pom)) {
      String place = "";
      for (XMLStreamReader in = factory.createXMLStreamReader(bytes); in.hasNext(); ) {
        if (in.next() == XMLStreamConstants.START_ELEMENT) {
          place += "/" + in.getLocalName();
          if (place.matches(ELEMENTS)) {
            modules.add(in.getElementText().strip());
          }
        }
        if (in.isEndElement()) {
          place = place.substring(0, place.lastIndexOf('/'));
        }
      }
    } catch (IOException | XMLStreamException e) {
      // If the POM has a part in this build, Maven says what is wrong with it.
    }
    return modules;
  }
}
