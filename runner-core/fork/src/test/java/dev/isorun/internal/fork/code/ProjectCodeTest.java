package dev.isorun.internal.fork.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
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

  static class Stamped {
    final Instant made = Instant.now();
  }

  static class StampedAndBusy extends Stamped {
    final Thread helper = new Thread();
  }

  private static ProjectCode ownCode() throws URISyntaxException {
    return new ProjectCode(
        List.of(Path.of(Slow.class.getProtectionDomain().getCodeSource().getLocation().toURI())));
  }

  @Test
  void instancesDifferIfAConstructorTakesTheTime() throws URISyntaxException {
    assertThat(
            Stream.of(Slow.class, Stamped.class, StampedAndBusy.class)
                .map(Class::getName)
                .map(ownCode()::instancesOf))
        .containsExactly(
            ProjectCode.Instances.ALIKE,
            ProjectCode.Instances.UNIQUE_AND_INERT,
            ProjectCode.Instances.UNIQUE);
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
    assertThat(Stream.of(OnlyUsesSlow.class, ExtendsSlow.class, Prepared.class).map(Class::getName))
        .filteredOn(ownCode()::hasClassSetUp)
        .containsExactly(ExtendsSlow.class.getName(), Prepared.class.getName());
  }
}
