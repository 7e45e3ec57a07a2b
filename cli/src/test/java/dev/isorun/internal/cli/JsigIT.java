package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jsig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsigIT {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "libinfinipath.so.4, libpsm-infinipath1, PSM, IPATH_NO_BACKTRACE",
    "libucs.so.0, libucx0, UCX, UCX_ERROR_SIGNALS"
  })
  void aCrashNamesTheLibraryThatTookTheHandlers(
      String file, String debianPackage, String thief, String variable) {
    String library = "-Dlibrary=" + Natives.library(file, debianPackage);
    Isorun isorun = Isorun.in(directory).env(variable, null);
    JsonNode test =
        isorun.on("signals", "run", library).exitedWith(1).test("SignalsTest#overflows");
    assertThat(test.get("status").asText()).isEqualTo("crashed");
    assertThat(test.get("message").asText())
        .contains(thief, "took the JVM's signal handlers", "--jsig", variable);

    isorun.on("signals", "run", library, "--jsig").exitedWith(0);
  }

  @Test
  void theConfigKeyKeepsWhatIsPreloadedAlready() throws IOException {
    Path thief = Natives.standIn(directory, "signal_thief");
    Files.writeString(directory.resolve("isorun.toml"), "jsig = true\n");
    Ran ran =
        Isorun.in(directory)
            .env("LD_PRELOAD", "libm.so.6")
            .on("signals", "run", "-Dlibrary=" + thief);
    assertThat(ran.exitedWith(0).test("SignalsTest#overflows").at("/env/LD_PRELOAD").asText())
        .isEqualTo("libm.so.6:" + Jsig.in(Jdk.current()).orElseThrow());
  }

  @Test
  void aJdkWithoutLibjsigIsOneError() throws IOException {
    Path home = directory.resolve("jdk");
    Files.createDirectories(home.resolve("bin"));
    Files.writeString(
            home.resolve("bin/java"), "#!/bin/sh\nexec '" + Jdk.current().java() + "' \"$@\"\n")
        .toFile()
        .setExecutable(true);
    Ran ran = Isorun.in(directory).on("signals", "run", "--jsig", "--java", home.toString());
    assertThat(ran.exitedWith(3).err()).contains("jsig needs libjsig", "--java");
  }
}
