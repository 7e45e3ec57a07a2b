package dev.isorun.internal.fork.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectCodeTest {
  static class Slow {
    static final long STARTED = System.nanoTime();
  }

  static class OnlyUsesSlow {
    static final List<String> NAMES = List.of("a");

    long started() {
      return Slow.STARTED;
    }
  }

  static class ExtendsSlow extends Slow {}

  static class Prepared {
    @BeforeAll
    static void prepare() {}
  }

  @Test
  void aSettingMayBeNamedInAFileOfAnyFormat(@TempDir Path resources) throws IOException {
    Files.writeString(resources.resolve("application.conf"), "db = ${org.gradle.test.worker}");
    ProjectCode code = new ProjectCode(List.of(resources));

    assertThat(code.mentions(Pattern.compile("org.gradle.test.worker"))).isTrue();
    assertThat(code.mentions(Pattern.compile("isorun.slot"))).isFalse();
  }

  @Test
  void onlyWhatRunsBeforeAClassesTestsIsItsSetUp() throws URISyntaxException {
    ProjectCode code =
        new ProjectCode(
            List.of(
                Path.of(Slow.class.getProtectionDomain().getCodeSource().getLocation().toURI())));
    assertThat(Stream.of(OnlyUsesSlow.class, ExtendsSlow.class, Prepared.class).map(Class::getName))
        .filteredOn(code::hasClassSetUp)
        .containsExactly(ExtendsSlow.class.getName(), Prepared.class.getName());
  }
}
