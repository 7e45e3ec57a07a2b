package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.tools.ExecFileLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One JaCoCo file under many forks. */
class CoverageIT {
  @TempDir Path temp;

  private static List<Integer> coveredLines(Path project) throws IOException {
    ExecFileLoader loader = new ExecFileLoader();
    loader.load(project.resolve("target/jacoco.exec").toFile());
    CoverageBuilder coverage = new CoverageBuilder();
    new Analyzer(loader.getExecutionDataStore(), coverage)
        .analyzeAll(project.resolve("target/classes").toFile());
    IClassCoverage squares = coverage.getClasses().iterator().next();
    return IntStream.rangeClosed(squares.getFirstLine(), squares.getLastLine())
        .filter(line -> squares.getLine(line).getInstructionCounter().getCoveredCount() > 0)
        .boxed()
        .toList();
  }

  @Test
  void parallelForksCoverWhatOneJvmDoes() throws IOException {
    Path project = Fixtures.copy("maven-coverage", temp.resolve("a space"));
    Files.writeString(
        project.resolve("isorun.toml"),
        "[[override]]\ntest = [\"HangingTest\"]\ntimeout = \"2s\"\n");
    // So that the first run has no archive, and the others have one.
    Path cache = temp.resolve("cache");
    Isorun isorun = Isorun.in(project).env("ISORUN_CACHE_DIR", cache.toString());
    isorun.run("run", "-t", "SquaresTest", "--isolation", "none").exitedWith(0);
    List<Integer> inOneJvm = coveredLines(project);
    assertThat(inOneJvm).as("the switch and its 15 cases").hasSize(16);

    isorun.run("list").exitedWith(0);
    assertThat(coveredLines(project)).as("after a command that runs nothing").isEqualTo(inOneJvm);
    isorun.run("run", "-t", "SquaresTest#coversOneLine[1]").exitedWith(0);
    assertThat(coveredLines(project)).as("without the run before").hasSize(2);

    Ran ran = isorun.run("run", "--isolation", "invocation", "-j", "16", "-v").exitedWith(1);
    assertThat(ran.out() + ran.err()).contains("fast start: the archive is ");
    assertThat(ran.verdicts()).hasSize(16).contains("HangingTest#hangs timedOut");
    assertThat(ran.distinctPids()).isEqualTo(16);
    assertThat(coveredLines(project)).isEqualTo(inOneJvm);
  }
}
