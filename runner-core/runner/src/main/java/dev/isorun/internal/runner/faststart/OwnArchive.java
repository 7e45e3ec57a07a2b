package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    // A batch file does not know the pid.
    String name = System.getProperty("isorun.classList", "" + ProcessHandle.current().pid());
    Path list = folder.path().resolve(name + ".txt");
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
      String classes = ArchiveFolder.read(list);
      // On Windows this fails, since the JVM has the file open, and isorun.cmd removes it.
      list.toFile().delete();
      if (classes.contains(TestFork.class.getName().replace('.', '/'))
          && folder.failure().isEmpty()) {
        ArchiveFolder.write(folder.classList("runner"), classes);
        ArchiveBuilder.start(folder, recipe);
      }
    } catch (IOException e) {
      // The next run lists its classes again.
    }
  }
}
