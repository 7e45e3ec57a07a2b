package dev.isorun.internal.runner.project.maven;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.project.RecordingLog;
import dev.isorun.internal.runner.project.load.Projects;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenBuildTest {
  @TempDir Path root;

  private Path pom(String directory, String text) throws IOException {
    Path module = Files.createDirectories(root.resolve(directory));
    Files.writeString(module.resolve("pom.xml"), text);
    return module;
  }

  @Test
  void reactorIsTheHighestPomThatListsTheModule() throws IOException {
    pom(
        "",
        """
        \uFEFF<project xmlns="http://maven.apache.org/POM/4.0.0" xsi:schemaLocation="undeclared">
          <name>Bj&oslash;rn's</name>
          <modules><module><![CDATA[group/middle]]></module><!-- <module>example</module> --></modules>
          <build><plugins><plugin><configuration><module>example</module></configuration></plugin></plugins></build>
        </project>
        """);
    Files.writeString(
        pom("group/middle", "").resolve("pom.xml"),
        "<project><profiles><profile><modules><module> ./leaf/pom.xml </module></modules></profile></profiles></project>",
        StandardCharsets.UTF_16);
    assertThat(MavenBuild.reactorOf(pom("group/middle/leaf", ""))).isEqualTo(root);
    assertThat(MavenBuild.reactorOf(pom("example", ""))).isEqualTo(root.resolve("example"));
  }

  @Test
  void ownPropertiesAreFoundAndTheLastWins() throws IOException {
    Files.writeString(
        Files.createDirectory(root.resolve(".mvn")).resolve("maven.config"), "-T2 -Down=a.jar\n");
    RecordingLog log = new RecordingLog();
    assertThat(new Maven(log.request(root, true), root).property("own")).contains("a.jar");
    assertThat(new Maven(log.request(root, true, "-D", "own=b c"), root).property("own"))
        .contains("b c");
  }

  @Test
  void aWrappersFailureIsShownWithItsCauseAndNoTrace() {
    String trace =
        "\tat org.apache.maven.wrapper.Installer.createDist(Installer.java:1)\n".repeat(40);
    assertThat(
            Maven.errors(
                "java.io.IOException: 403\n" + trace + "Caused by: refused\n\t... 5 more\n"))
        .isEqualTo("java.io.IOException: 403\nCaused by: refused");
  }

  @Test
  void aDirectoryWithNoBuildIsAUsageError() {
    assertThatThrownBy(() -> Projects.load(new RecordingLog().request(root, true), null))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("pom.xml", "--class-path");
  }
}
