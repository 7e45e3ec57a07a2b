package dev.isorun.internal.cli;

import dev.isorun.internal.fork.jvm.Jdk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A class-data archive of the runner, which the end-to-end tests start hundreds of times. */
final class RunnerArchive {
  /** A JVM that cannot use the archive starts without it, and says nothing. */
  static final List<String> OPTIONS = List.of("-XX:SharedArchiveFile=" + make(), "-Xlog:all=off");

  private RunnerArchive() {}

  private static Path make() {
    try {
      Path directory = Files.createDirectories(Fixtures.OUTPUT.resolve("runner-archive"));
      Path archive = directory.resolve("isorun.jsa");
      Isorun.in(directory)
          .startCommand(
              List.of(
                  Jdk.current().java().toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-XX:ArchiveClassesAtExit=" + archive,
                  "-jar",
                  Isorun.JAR.toString(),
                  "run",
                  "--class-path",
                  Fixtures.classPath("hello")))
          .await()
          .exitedWith(0);
      return archive;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
