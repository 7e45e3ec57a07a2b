package dev.isorun.internal.transport.plugin;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.NOT_FOUND;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.transport.testing.StandIns;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TunerPluginTest {
  private static final int ALL_REDUCE = 4;

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6})
  void eachVersionGivesItsChoices(int version) {
    TunerPlugin tuner =
        new TunerPlugin(StandIns.build("tuner_plugin", "ABI=" + version).toString(), 8, 2);

    assertThat(tuner.version()).isEqualTo(version);
    assertThat(tuner.choose(ALL_REDUCE, 65536)).isEqualTo(new TunerPlugin.Choice(0, 0, 16));
    assertThat(tuner.choose(ALL_REDUCE, 1L << 32)).isEqualTo(new TunerPlugin.Choice(1, 2, 16));

    assertThat(tuner.choose(0, 8)).isEqualTo(new TunerPlugin.Choice(-1, -1, 0));
    assertFails(SYSTEM_ERROR, "getCollInfo failed: internal error (3)", () -> tuner.choose(1, 8));

    tuner.close();
  }

  @Test
  void aShortNameIsAlsoTriedInNcclsLongForm() {
    assertFails(
        NOT_FOUND,
        "libnccl-tuner-absent.so (LD_LIBRARY_PATH",
        () -> new TunerPlugin("absent", 1, 1));
    assertFails(
        INVALID_ARGUMENT, "1 ranks cannot run on 2 nodes", () -> new TunerPlugin("absent", 1, 2));
  }
}
