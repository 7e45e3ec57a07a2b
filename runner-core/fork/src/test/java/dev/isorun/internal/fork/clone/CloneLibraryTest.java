package dev.isorun.internal.fork.clone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CloneLibraryTest {
  @Test
  void needsNoSymbolOfARecentGlibc() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("/META-INF/isorun/libisorun-clone.so")) {
      assumeTrue(in != null, "this build has no cloning library: install gcc and libc6-dev");
      String bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);

      assertThat(
              Pattern.compile("GLIBC_2\\.(\\d+)")
                  .matcher(bytes)
                  .results()
                  .map(found -> Integer.valueOf(found.group(1)))
                  .toList())
          .isNotEmpty()
          .allMatch(minor -> minor <= 17);
    }
  }
}
