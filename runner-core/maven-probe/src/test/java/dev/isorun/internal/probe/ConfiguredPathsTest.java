package dev.isorun.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.codehaus.plexus.util.xml.Xpp3DomBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfiguredPathsTest {
  @Test
  void findsWhatThePomNamesInsideAndOutsideTheModule(@TempDir Path root) throws Exception {
    Path module = root.resolve("module");
    for (String name : List.of("module/samples", "module/src", "shared")) {
      Files.createDirectories(root.resolve(name));
    }
    String xml =
        """
        <configuration>
          <resources><resource><directory>samples</directory></resource></resources>
          <schema default-value="none">${basedir}/../shared</schema>
          <sources default-value="${basedir}/src">${sources}</sources>
          <own>${basedir}</own><above>..</above><missing>nowhere</missing><flag>true</flag>
        </configuration>
        """;
    Xpp3Dom configuration = Xpp3DomBuilder.build(new StringReader(xml));
    assertThat(
            ConfiguredPaths.in(
                configuration, module, text -> text.replace("${basedir}", "" + module)))
        .containsExactly(module.resolve("samples"), root.resolve("shared"));
  }
}
