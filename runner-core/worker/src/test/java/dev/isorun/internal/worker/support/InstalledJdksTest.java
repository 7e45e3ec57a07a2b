package dev.isorun.internal.worker.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstalledJdksTest {
  @TempDir Path temp;

  private File jdk(String version) throws IOException {
    Path home = Files.createDirectory(temp.resolve(version));
    Files.writeString(
        home.resolve("release"), "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"" + version + "\"\n");
    return home.toFile();
  }

  @Test
  void asksAJdkThatHasNoReleaseFile() throws IOException {
    Path java = Files.createDirectory(temp.resolve("bin")).resolve("java");
    Files.createSymbolicLink(java, Path.of(System.getProperty("java.home"), "bin/java"));
    assertThat(InstalledJdks.javaForRunner(List.of(temp.toFile()))).isEqualTo(java.toFile());
  }

  @Test
  void takesTheFirstThatIsNewEnough() throws IOException {
    List<File> old = List.of(jdk("1.8.0_402"), temp.toFile(), jdk("11.0.2"));
    assertThatThrownBy(() -> InstalledJdks.javaForRunner(old))
        .hasMessageContainingAll("17", "ISORUN_JAVA_HOME");
    assertThat(InstalledJdks.javaForRunner(List.of(old.get(0), jdk("25"), jdk("17.0.1"))))
        .isEqualTo(temp.resolve("25/bin/java").toFile());
  }
}
