package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.jvm.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorIT {
  @TempDir Path directory;

  @Test
  void listsWhatIsThere() {
    Natives.library("libfabric.so.1", "libfabric1");
    Natives.program("mpirun", "openmpi-bin");
    Path plugin = Natives.standIn(directory, "net_plugin", "ABI=10", "MAX_RECVS=4");
    Ran ran = Isorun.in(directory).env("ISORUN_NET_PLUGIN", plugin.toString()).run("doctor");
    assertThat(ran.exitedWith(0).out())
        .contains(Jdk.current().home() + " (runs isorun)", "jupiter-cache (writable)")
        .containsPattern("found +recorder +forks that would meet are kept apart")
        .containsPattern("found +Java \\S+ +forks are clones")
        .containsPattern("found +mpi +(Open MPI|Hydra) \\d")
        .containsPattern("found +libfabric +\\d+\\.\\d+.*libfabric\\.so")
        .containsPattern("\n +tcp\\b.*: ")
        .containsPattern("found +net plugin .*ncclNet v10.*\n.*4 slots per receive");
    assertThat(directory).isDirectoryNotContaining("glob:**/.isorun");
  }

  @Test
  void givesTheFixForWhatIsMissingOrBroken() throws IOException {
    Path file = Files.createFile(directory.resolve("file"));
    Path mvn = Files.writeString(directory.resolve("mvn"), "#!/bin/sh\necho no boot jar\nexit 7\n");
    mvn.toFile().setExecutable(true);
    Ran ran =
        Isorun.in(directory)
            .env("PATH", directory.toString())
            .env("JAVA_HOME", directory.toString())
            .env("ISORUN_CACHE_DIR", file.resolve("cache").toString())
            .env("ISORUN_NET_PLUGIN", directory.resolve("absent.so").toString())
            .env("ISORUN_PLATFORM", "cpu")
            .run("doctor");
    assertThat(ran.exitedWith(0).out())
        .containsPattern("problem +JAVA_HOME .* is not a JDK")
        .containsPattern("problem +cache .* cannot be written.*\n.*ISORUN_CACHE_DIR")
        .containsPattern("problem +Maven .* exit code 7\n +no boot jar")
        .containsPattern("missing +Gradle +gradle is not on the PATH")
        .containsPattern("missing +mpi .*\n.*apt-get install openmpi-bin")
        .containsPattern("(?s)missing +net plugin .*absent\\.so")
        .containsPattern("missing +device runtime .*no GPUs");
  }

  @Test
  void outlivesALibraryThatCrashes() {
    Path plugin = Natives.standIn(directory, "crashes_on_load");
    Ran ran =
        Isorun.in(directory)
            .env("PATH", directory.toString())
            .env("ISORUN_NET_PLUGIN", plugin.toString())
            .run("doctor");
    assertThat(ran.exitedWith(0).out())
        .containsPattern("(found|missing) +libfabric")
        .containsPattern("(?s)problem +the rest .*SIGSEGV.*libcrashes_on_load");
  }
}
