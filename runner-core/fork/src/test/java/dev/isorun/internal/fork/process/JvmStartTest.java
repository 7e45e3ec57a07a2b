package dev.isorun.internal.fork.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a JVM's options mean for how it is started. */
class JvmStartTest {
  private static final String LONG = "x".repeat(40_000);

  @TempDir Path directory;

  private Jvm jvm(int release, String... args) {
    Jdk jdk = new Jdk(directory, release, "" + release);
    return new Jvm(
        jdk,
        List.of(),
        List.of(args),
        List.of(),
        Map.of(),
        Map.of(),
        new Environment(directory, Map.of(), true));
  }

  @Test
  void longOptionsGoToFilesAndKeepTheirOrder() throws IOException {
    List<String> args =
        JavaCommand.fittingCommandLine(
                jvm(17, "-ea", "-Da=" + LONG, "@own", "-Db=\"c\""), directory)
            .args();

    assertThat(args).hasSize(4).containsSubsequence("-ea", "@own");
    assertThat(Path.of(args.get(1).substring(1))).hasContent("\"-Da=" + LONG + "\"");
    assertThat(Path.of(args.get(3).substring(1))).hasContent("\"-Db=\\\"c\\\"\"");
  }

  @Test
  void onJdk8TheWorkerSetsOnlyThePropertiesThatAreTooLong() throws IOException {
    Jvm fitted =
        JavaCommand.fittingCommandLine(jvm(8, "-Da=" + LONG, "-Dfile.encoding=UTF-8"), directory);

    assertThat(fitted.args()).containsExactly("-Dfile.encoding=UTF-8");
    assertThat(fitted.systemProperties()).isEqualTo(Map.of("a", LONG));
  }

  @ParameterizedTest
  @CsvSource({
    "-Xmx1g -ea -Da=b -XX:+UseG1GC --add-opens java.base/java.lang=ALL-UNNAMED, true",
    "-javaagent:jacoco.jar, false",
    "-Dcom.sun.management.jmxremote.port=9010, false",
    "-Xlog:gc:file=gc.log, false",
    "@options, false"
  })
  void aJvmStartsEarlyOnlyIfItsStartTouchesNothing(String options, boolean harmless) {
    assertThat(SpareJvm.isHarmless(jvm(17, options.split(" ")))).isEqualTo(harmless);
  }
}
