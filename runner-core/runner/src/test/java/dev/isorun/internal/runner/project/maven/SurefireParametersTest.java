package dev.isorun.internal.runner.project.maven;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.project.tool.SettingsTable;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** The table of settings against the descriptors of the real plugins. */
class SurefireParametersTest {
  @ParameterizedTest
  @CsvSource({
    "maven-surefire-plugin, test",
    "maven-failsafe-plugin, integration-test",
    "maven-failsafe-plugin, verify"
  })
  void theTableHasEveryParameter(String plugin, String goal) throws Exception {
    String path =
        "/plugin[artifactId='%s']/mojos/mojo[goal='%s']/parameters/parameter/name"
            .formatted(plugin, goal);
    List<String> parameters = new ArrayList<>();
    for (URL descriptor :
        Collections.list(ClassLoader.getSystemResources("META-INF/maven/plugin.xml"))) {
      NodeList names =
          (NodeList)
              XPathFactory.newInstance()
                  .newXPath()
                  .evaluate(path, new InputSource(descriptor.toString()), XPathConstants.NODESET);
      for (int i = 0; i < names.getLength(); i++) {
        parameters.add(names.item(i).getTextContent());
      }
    }

    assertThat(parameters).contains("reportsDirectory");
    assertThat(parameters).isSubsetOf(new SettingsTable("surefire").rows().keySet());
  }
}
