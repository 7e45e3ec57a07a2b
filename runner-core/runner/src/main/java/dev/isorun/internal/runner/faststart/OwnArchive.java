package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * The archive of the runner's own JVM. The launch script passes it, or asks for a list of classes.
 */
public final class OwnArchive {
  private OwnArchive() {}

  /** Call last. Has the archive made if this JVM listed its classes, and removes one it refused. */
  public static void tend() {
    String location = System.getProperty("isorun.archive");
    if (location == null) {
      return;
    }
    ArchiveFolder folder = new ArchiveFolder(Path.of(location).toAbsolutePath());
    Path list = folder.path().resolve(ProcessHandle.current().pid() + ".txt");
    folder.markUsed();
    if (Files.exists(list) || !System.getProperty("java.vm.info", "").contains("sharing")) {
      folder.deleteArchive();
      build(folder, list);
    }
  }

  private static void build(ArchiveFolder folder, Path list) {
    Jdk jdk = Jdk.current();
    Message recipe =
        ArchiveBuilder.recipe(jdk, JvmOptions.inherited(jdk), List.of(Cache.ownJar().toPath()));
    try {
      // Only a run that got as far as its forks has loaded what later runs will.
      if (ArchiveFolder.read(list).contains(TestFork.class.getName().replace('.', '/'))
          && folder.failure().isEmpty()) {
        Files.move(list, folder.classList("runner"), StandardCopyOption.ATOMIC_MOVE);
        ArchiveBuilder.start(folder, recipe);
      } else {
        Files.deleteIfExists(list);
      }
    } catch (IOException e) {
      // The next run lists its classes again.
    }
  }
}
