package dev.isorun.internal.fork.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpusTest {
  @Test
  void takesWhatTheShellAllows() {
    assertThat(Gpus.pool(null, Map.of("CUDA_VISIBLE_DEVICES", "3, 1,GPU-8f2a,1")))
        .containsExactly("3", "1", "GPU-8f2a");
    assertThat(Gpus.pool(null, Map.of("HIP_VISIBLE_DEVICES", "2,-1,0"))).containsExactly("2");
    assertThat(Gpus.pool(null, Map.of("CUDA_VISIBLE_DEVICES", ""))).isEmpty();
  }

  @Test
  void namedOnesMustBeAmongThose() {
    Map<String, String> shell = Map.of("HIP_VISIBLE_DEVICES", "2,3");

    assertThat(Gpus.pool(List.of("3"), shell)).containsExactly("3");
    assertThat(Gpus.pool(List.of("0", "9"), Map.of())).containsExactly("0", "9");
    assertThatThrownBy(() -> Gpus.pool(List.of("0", "2"), shell))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--gpus 0,2 goes beyond HIP_VISIBLE_DEVICES=2,3");
  }

  @Test
  void withBothVariablesTheOneThatTheDriverObeysWins() {
    Map<String, String> both =
        Map.of("CUDA_VISIBLE_DEVICES", "0,1,2,3", "HIP_VISIBLE_DEVICES", "2,3");
    assertThat(Gpus.pool(null, both, false)).containsExactly("2", "3");
    assertThat(Gpus.pool(null, both, true)).containsExactly("0", "1", "2", "3");
  }
}
