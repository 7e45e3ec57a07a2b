package dev.isorun.internal.fork.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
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

  static class Constant {
    static final ZoneId ZONE = ZoneId.of("UTC");
    final List<String> names = new ArrayList<>();
  }

  static class ReadsZone {
    static final ZoneId ZONE = ZoneId.systemDefault();
  }

  static class ReadsProperty {
    final boolean ready = Boolean.getBoolean("ready");
  }

  static class CallsLambda {
    static final Optional<String> MODE = Optional.of("mode").map(System::getProperty);
  }

  static class ReadsOwnField {
    static final AtomicInteger STARTS = new AtomicInteger();
    final int starts = STARTS.get();
  }

  @Test
  void codeIsInertOnlyIfNoContextCouldChangeWhatItFinds() throws URISyntaxException {
    ProjectCode code = ownCode();

    assertThat(
            Stream.of(
                    Constant.class,
                    ReadsZone.class,
                    ReadsProperty.class,
                    CallsLambda.class,
                    ReadsOwnField.class)
                .map(Class::getName))
        .filteredOn(name -> code.hasInertInitializer(name) && code.hasInertConstructors(name))
        .containsExactly(Constant.class.getName());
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
