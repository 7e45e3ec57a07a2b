package dev.isorun.internal.runner.faststart;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.run.TestFork;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The class-data archive of the runner's own JVM, which the launch script passes to it. */
public final class OwnArchive {
  private static final String DUMP =
      """
      list=$1 archive=$2; shift 2
      "$@" -Xshare:dump -XX:SharedClassListFile="$list" -XX:SharedArchiveFile="$list.jsa" &&
        mv -f "$list.jsa" "$archive"
      rm -f "$list" "$list.jsa"
      """;
  private static final Duration UNUSED_FOR = Duration.ofDays(30);

  /**
   * A lambda for one of Picocli's interfaces. Those are Java 5 class files, and to archive such a
   * lambda JDK 17 leaves out the interface and every class that implements it.
   */
  private static final String PICOCLI_LAMBDA = "(?m)^@lambda-proxy \\S+ \\S+ \\S*\\)Lpicocli/.*\n";

  private OwnArchive() {}

  /** Call last. Has the archive made if this JVM listed its classes, and removes one it refused. */
  public static void tend() {
    String location = System.getProperty("isorun.archive");
    if (location == null) {
      return;
    }
    File folder = new File(location).getAbsoluteFile();
    File archive = new File(folder, "isorun.jsa");
    File list = new File(folder, ProcessHandle.current().pid() + ".txt");
    folder.setLastModified(System.currentTimeMillis());
    if (!list.exists()) {
      if (!System.getProperty("java.vm.info", "").contains("sharing")) {
        archive.delete();
      }
    } else if (!startDump(list, archive)) {
      list.delete();
    } else {
      removeUnused(folder.getParentFile());
    }
  }

  private static boolean startDump(File list, File archive) {
    String loaded = ArchiveFolder.read(list.toPath());
    // Only a run that got as far as its forks has loaded what later runs will.
    if (!loaded.contains(TestFork.class.getName().replace('.', '/'))) {
      return false;
    }
    ClassList classes = new ClassList();
    classes.add(loaded.replaceAll(PICOCLI_LAMBDA, ""), name -> false);
    List<String> command = new ArrayList<>(List.of("sh", "-c", DUMP, "isorun-archive"));
    command.addAll(List.of(list.getPath(), archive.getPath(), Jdk.current().java().toString()));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    if (Jdk.current().feature() >= JvmOptions.FIRST_LINKING) {
      command.add("-XX:+AOTClassLinking");
    }
    try {
      ArchiveFolder.write(list.toPath(), classes.text());
      ArchiveBuilder.leaveRunning(new ProcessBuilder(command));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Those of releases and JDKs that are gone. */
  private static void removeUnused(File parent) {
    for (File folder : requireNonNullElse(parent.listFiles(), new File[0])) {
      if (System.currentTimeMillis() - folder.lastModified() > UNUSED_FOR.toMillis()) {
        FileTrees.delete(folder.toPath());
      }
    }
  }
}
