package dev.isorun.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.transport.collective.MpiFlavor;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.Mpirun;
import dev.isorun.transport.testing.Needs;
import dev.isorun.transport.testing.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Compiles and runs fixtures/native-examples. */
class ExamplesTest {
  @TempDir Path libraries;

  @BeforeAll
  static void compile() throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                Child.WORK.resolve("examples").toString()));
    try (Stream<Path> sources =
        Files.list(Child.FIXTURES.resolve("native-examples/src/main/java/examples"))) {
      sources.forEach(source -> arguments.add(source.toString()));
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
  }

  @Test
  void everyOperationOnRealGpus() {
    assumeTrue(
        Platform.current().collectives() != null,
        "needs a GPU, and the platform is " + Platform.current().name());
    Child check = Child.run(Map.of(), Child.java("examples.GpuCheck"));
    assumeTrue(check.exitCode() != 77, check.output());

    assertThat(check.succeeded()).contains("passed on");
    assertThat(Child.run(Map.of(), Child.java("examples.ThreadPerGpu")).succeeded())
        .contains("rank 0 received");
  }

  @ParameterizedTest
  @CsvSource({"1, '[0.0, 0.5]'", "3, '[2.0, 2.5]'"})
  void theGpuExamplesOnStandInGpus(int gpus, String received) throws IOException {
    Path vendor = StandIns.build("vendor", "DEVICES=" + gpus);
    Files.copy(vendor, libraries.resolve("libcudart.so"));
    Files.createSymbolicLink(libraries.resolve("libnccl.so.2"), Path.of("libcudart.so"));
    Map<String, String> environment =
        Map.of("ISORUN_PLATFORM", "nvidia", "ISORUN_LIBRARY_PATH", libraries.toString());

    assertThat(
            Child.run(environment, Child.java("examples.GpuCheck"))
                .succeeded()
                .lines()
                .filter(line -> line.startsWith("passed on")))
        .hasSize(gpus);
    assertThat(Child.run(environment, Child.java("examples.ThreadPerGpu")).succeeded())
        .contains("rank 0 received " + received);
  }

  @Test
  void withoutAGpuTheCheckSkips() {
    Child check = Child.run(Map.of("ISORUN_PLATFORM", "cpu"), Child.java("examples.GpuCheck"));

    assertThat(check.exitCode()).isEqualTo(77);
    assertThat(check.output()).contains("no GPU");
  }

  @ParameterizedTest
  @EnumSource(MpiFlavor.class)
  void mpiRanks(MpiFlavor flavor) {
    assertThat(Mpirun.run(flavor, 2, Map.of(), Child.java("examples.MpiRanks")).succeeded())
        .contains("rank 1 on [" + flavor.label() + "] has [2, 4, 6]");
  }

  @Test
  void groupedReceive() {
    Needs.libfabric();

    assertThat(
            Child.run(Map.of("ISORUN_NET_PLUGIN", ""), Child.java("examples.GroupedReceive"))
                .succeeded())
        .containsPattern("libfabric \\w+: helloworld");
  }
}
