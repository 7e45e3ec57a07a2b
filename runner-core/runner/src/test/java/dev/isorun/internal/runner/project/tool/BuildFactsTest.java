package dev.isorun.internal.runner.project.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.project.Facts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildFactsTest {
  @Test
  void aSectionThatIsStillBeingWrittenIsLeftOut(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("facts");
    Files.writeString(file, Facts.section("tests=a") + "\n" + Facts.section("tests=b"));
    assertThat(BuildFacts.read(file).texts("tests")).containsExactly("a");
  }

  @Test
  void testSectionsComeInTheOrderOfTheReactor() {
    BuildFacts facts =
        BuildFacts.of(
            Facts.section("tests=b", "position=1"),
            Facts.section("source=x"),
            Facts.section("tests=a", "position=0"),
            Facts.section("tests=c", "position=1"));
    assertThat(facts.testSections())
        .extracting(s -> s.text("tests"))
        .containsExactly("a", "b", "c");
  }
}
