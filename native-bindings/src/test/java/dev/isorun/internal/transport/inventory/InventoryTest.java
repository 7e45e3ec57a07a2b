package dev.isorun.internal.transport.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.JvmSignals;
import dev.isorun.transport.testing.Needs;
import dev.isorun.transport.testing.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InventoryTest {
  @TempDir Path directory;

  @Test
  void listsWhatIsThereAndWhereTheRestWasLookedFor() throws IOException {
    Needs.libfabric();
    Needs.program("mpirun.openmpi", "openmpi-bin");
    Needs.program("mpirun.mpich", "mpich");
    Files.copy(StandIns.build("vendor", "RUNTIME=mc"), directory.resolve("libmcruntime.so"));
    Map<String, String> environment =
        Map.of(
            "ISORUN_PLATFORM",
            "metax",
            "ISORUN_LIBRARY_PATH",
            directory.toString(),
            "FI_PROVIDER",
            "tcp,shm",
            "ISORUN_NET_PLUGIN",
            StandIns.build("net_plugin", "ABI=11").toString());

    assertThat(Child.run(environment, Child.java(Printer.class.getName())).succeeded())
        .containsPattern(
            "name=libfabric, version=\\d\\.\\d+, file=/.*libfabric.so.1, details=\\[shm: shm, tcp: .*lo")
        .containsPattern("name=Open MPI, version=\\d+\\.\\d+")
        .containsPattern("name=MPICH, version=\\d+\\.\\d+")
        .contains(
            "standin0: 1234 Mb/s, 8 slots per receive, host memory",
            "cpu: detected",
            "[metax GPU 0, metax GPU 1]",
            "Missing[name=collective library",
            directory + "/libmccl.so: no such file");
  }

  static final class Printer {
    public static void main(String[] args) {
      Inventory.collect(System.out::println);
      JvmSignals.raise();
    }
  }
}
