package dev.isorun.internal.runner.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultParallelismTest {
  @ParameterizedTest
  @CsvSource({"8, 65536, -ea, 8", "8, 2048, -ea, 3", "8, 8192, -Xmx2g, 3", "8, 512, -Xmx4G, 1"})
  void jobsFitTheContainersMemory(int cores, long mebibytes, String arg, int jobs) {
    assertThat(DefaultParallelism.fitting(cores, mebibytes << 20, Stream.of(List.of(arg))))
        .isEqualTo(jobs);
  }

  @Test
  void forksThatCannotBeKeptApartRunOneAtATime() {
    Path root = Path.of(".");
    Project project = new Project(root, List.of(TestModule.plain(root, List.of(), List.of())));

    assertThat(DefaultParallelism.of(project, Stream.empty(), false)).isEqualTo(1);
  }

  @Test
  void theLargestHeapOfAnyForkDecides() {
    Stream<List<String>> forks = Stream.of(List.of("-Xmx64g", "-Xmx4g"), List.of("-Xmx256m"));

    assertThat(DefaultParallelism.fitting(16, 16L << 30, forks)).isEqualTo(3);
  }
}
