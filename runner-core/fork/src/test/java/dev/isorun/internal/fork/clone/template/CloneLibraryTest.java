package dev.isorun.internal.fork.clone.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.isorun.internal.fork.clone.plan.CloneSupport;
import dev.isorun.internal.fork.os.BundledLibrary;
import dev.isorun.internal.fork.touch.TouchRecorder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CloneLibraryTest {
  @TempDir Path directory;

  @Test
  void theCloningLibraryNeedsNothingOfARecentGlibc() throws IOException {
    checkSymbols(CloneSupport.LIBRARY, " dlsym\n", " pthread_getspecific\n");
  }

  @Test
  void theRecorderNeedsNothingOfARecentGlibc() throws IOException {
    checkSymbols(TouchRecorder.LIBRARY, " dlsym\n", " dlvsym\n", " dlerror\n");
  }

  private void checkSymbols(BundledLibrary bundled, String... unversioned) throws IOException {
    assumeTrue(bundled.objection().isEmpty(), () -> bundled.objection().orElseThrow());
    Path library = bundled.extract(List.of(directory));

    Process nm = new ProcessBuilder("nm", "--dynamic", library.toString()).start();
    String symbols = new String(nm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(
            Pattern.compile("GLIBC_2\\.(\\d+)")
                .matcher(symbols)
                .results()
                .map(found -> Integer.valueOf(found.group(1))))
        .isNotEmpty()
        .allMatch(minor -> minor <= 17);
    // A version would tie them to libc.so.6, which has had them only since glibc 2.34.
    assertThat(symbols).contains(unversioned);
  }
}
