package dev.isorun.internal.runner.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FindingsFileTest {
  @TempDir Path directory;

  @Test
  void readsWhatItWrites() {
    List<Finding> findings =
        List.of(
            Samples.VICTIM,
            new Finding(
                Finding.Kind.ALWAYS_FAILS,
                "A#a",
                List.of(),
                "",
                List.of(),
                null,
                List.of(),
                List.of()));
    Path file = directory.resolve("findings.json");
    AtomicFile.writeOrFail(file, out -> FindingsFile.write(findings, out));
    assertThat(FindingsFile.read(file)).isEqualTo(findings);
    assertThat(file)
        .content()
        .contains("\"kind\": \"alwaysFails\"", "\"confirmation\": \"noEffect\"");
  }

  @Test
  void refusesOtherFiles() throws IOException {
    Path file = directory.resolve("f.json");
    Files.writeString(file, "{\"schemaVersion\": 1, \"tests\": []}");
    assertThatThrownBy(() -> FindingsFile.read(file))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("no \"findings\"", "isorun bisect --json");
    Files.writeString(file, "{\"schemaVersion\": 1, \"findings\": [{\"kind\": \"x\"}]}");
    assertThatThrownBy(() -> FindingsFile.read(file))
        .hasMessageContainingAll("line 1", "no kind \"x\" (known: victim");
  }
}
