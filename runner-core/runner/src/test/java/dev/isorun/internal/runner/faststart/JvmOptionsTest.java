package dev.isorun.internal.runner.faststart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JvmOptionsTest {
  private static JvmOptions options(int feature, String args) {
    Environment environment = new Environment(Path.of("/"), Map.of(), true);
    Jdk jdk = new Jdk(Path.of("/jdk"), feature, "" + feature);
    return new JvmOptions(
        new Jvm(
            jdk, List.of(), ShellWords.split(args), List.of(), Map.of(), Map.of(), environment));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Xint",
        "-XX:TieredStopAtLevel=1",
        "-XX:-TieredCompilation",
        "-XX:CompileThreshold=5"
      })
  void aUsersOwnJitFlagsAreLeftAlone(String arg) {
    assertThat(options(17, arg).quickCompilation()).isEmpty();
    assertThat(options(17, "-ea").quickCompilation()).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "17, -Xshare:off, false",
    "17, -XX:SharedArchiveFile=own.jsa, false",
    "17, --patch-module=a=b, false",
    "17, -javaagent:weaver.jar, false",
    "17, -javaagent:/m2/org.jacoco.agent-0.8-runtime.jar=destfile=a/b.exec, true",
    "17, -Djava.security.manager=allow, true",
    "11, -ea, false"
  })
  void someOptionsRuleAnArchiveOut(int feature, String arg, boolean allowed) {
    assertThat(options(feature, arg).objection().isEmpty()).isEqualTo(allowed);
  }

  @Test
  void anArchiveIsMadeWithWhatShapesItAndWithoutAgents() {
    JvmOptions options =
        options(25, "-ea -Dx=1 -Xmx1g --add-opens a/b=C -javaagent:jacocoagent.jar -XX:+UseZGC");

    assertThat(options.shapingArchive())
        .containsExactly("-Xmx1g", "--add-opens=a/b=C", "-XX:+UseZGC");
    assertThat(options.allowsLinking()).isFalse();
  }
}
