package dev.isorun.internal.worker.clone.warmup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.worker.clone.ClassFiles;
import dev.isorun.internal.worker.protocol.Message;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SamplesTest {
  /** A warm-up goes on after a sample that fails, so nothing else would show it but slow clones. */
  @Test
  void everySampleIsThere() {
    List<Message> batches =
        Samples.batchesFor(Arrays.asList("junit-jupiter", "junit-vintage", "testng"));

    assertThat(batches)
        .hasSizeGreaterThan(3)
        .map(batch -> batch.find("class") != null ? batch.get("class") : batch.get("uid"))
        .map(selector -> selector.replaceAll(".*\\[class:|].*", ""))
        .allMatch(ClassFiles::exists);
  }
}
