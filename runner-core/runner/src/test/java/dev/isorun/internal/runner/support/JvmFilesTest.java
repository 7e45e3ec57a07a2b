package dev.isorun.internal.runner.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JvmFilesTest {
  @TempDir Path directory;

  private Jvm jvm(String args, Map<String, String> properties) {
    return new Jvm(
        Jdk.current(),
        List.of(),
        ShellWords.split(args),
        List.of(directory.resolve("classes")),
        properties,
        Map.of(),
        new Environment(directory, Map.of(), true));
  }

  @Test
  void codeComesFromThePathsAndAgents() {
    Jvm jvm =
        jvm(
            "-ea -javaagent:a.jar=destfile=out @args -p m1 --module-path=m2 --patch-module x=p",
            Map.of());

    assertThat(JvmFiles.of(jvm))
        .map(file -> directory.relativize(file).toString())
        .containsExactlyInAnyOrder("classes", "a.jar", "args", "m1", "m2", "p");
  }

  @Test
  void aPropertyCountsIfItNamesAFile() throws IOException {
    Path logging = Files.createFile(directory.resolve("logging"));
    Path security = Files.createFile(directory.resolve("security"));
    Jvm jvm = jvm("-Ds==security -Dflag", Map.of("log", logging.toString(), "basedir", "."));

    assertThat(JvmFiles.namedByProperties(jvm)).containsExactly(security, logging);
  }
}
