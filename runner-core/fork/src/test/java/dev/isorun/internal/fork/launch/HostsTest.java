package dev.isorun.internal.fork.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostsTest {
  private static final List<String> FORMS =
      List.of("%s", "%s:4", "%s slots=4 max_slots=8", "me@%s", "%s:2:binding=core", "%s\tslots=1");

  @TempDir Path directory;

  @Test
  void keepsEveryLineOfTheFirstHostsWhateverItsForm() throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      int most = 1 + random.nextInt(4);
      List<String> names = new ArrayList<>();
      List<String> kept = new ArrayList<>();
      StringBuilder text = new StringBuilder("# hosts\n\n");
      for (int lines = 1 + random.nextInt(8); lines > 0; lines--) {
        String name = "n" + random.nextInt(5) + ".example";
        String entry = FORMS.get(random.nextInt(FORMS.size())).formatted(name);
        text.append(random.nextBoolean() ? entry + "\r\n" : "  " + entry + " # a:2\n");
        if (!names.contains(name)) {
          names.add(name);
        }
        if (names.indexOf(name) < most) {
          kept.add(entry);
        }
      }

      Hosts hosts = Hosts.read(Files.writeString(directory.resolve("hosts"), text));

      assertThat(hosts.count()).as("seed %d", seed).isEqualTo(names.size());
      assertThat(hosts.first(most).entries()).as("seed %d", seed).isEqualTo(kept);
    }
  }

  @Test
  void theEndOfAnAddressIsNoCountOfSlots() {
    assertThat(new Hosts(List.of("fd00::1", "fd00::2", "10.0.0.1:2", "10.0.0.1")).count())
        .isEqualTo(3);
  }

  @Test
  void mistakesAreRefusedBeforeAnythingStarts() throws IOException {
    Path empty = Files.writeString(directory.resolve("empty"), "# none\n");

    assertRefused("names no host", "mpi", List.of(), empty);
    assertRefused("cannot read the host file", "mpi", List.of(), directory);
    assertRefused("not both", "mpi", List.of("a"), empty);
    assertRefused("'a,,b' is not a list of hosts", "mpi", List.of("a", "", "b"), null);
    assertRefused("is not a list of hosts", "mpi", List.of("-x"), null);
    assertRefused("--nodelist", "slurm", List.of("a"), null);
    assertRefused("write local, mpi or slurm", "pbs", List.of(), null);
  }

  private static void assertRefused(String words, String name, List<String> hosts, Path file) {
    assertThatThrownBy(() -> new LaunchChoice(name, List.of(), hosts, file, null))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(words);
  }
}
