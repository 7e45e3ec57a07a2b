package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gradle's number of the worker differs between forks, and costs only those that read it. */
class GradleSlotsIT {
  @TempDir Path temp;

  @BeforeAll
  static void needsGradle() {
    GradleIT.needsGradle();
  }

  @Test
  void fourSlotsShareOneTemplateAndOneContextUnlessThatReadsTheNumber() {
    Ran ran =
        Isorun.in(Fixtures.copy("gradle-slots", temp)).run("run", "-v", "-j", "4").exitedWith(0);

    assertThat(CloningFixture.starts(ran)).hasSize(16).containsOnly("clone");
    assertThat(ran.err())
        .containsOnlyOnce("a template for junit-jupiter")
        .containsOnlyOnce("OneContextTest is a template")
        .containsPattern("OwnDatabaseTest .* in this slot only since it may read org.gradle");
    List<String> contexts = CloningFixture.printed(ran, "context ");
    assertThat(contexts).hasSize(8).containsOnly(contexts.get(0));
  }
}
