package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.process.JavaCommand;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.worker.SearchOrder;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes the archive of one {@link ArchiveFolder}, and tries it before any fork gets it. It runs no
 * test code. It is a process of its own so that a short run need not wait for it.
 */
final class ArchiveBuilder {
  private static final Duration LIMIT = Duration.ofMinutes(5);

  /**
   * A class of a test's own class loader, or a lambda for one of Picocli's interfaces. Those are
   * Java 5 class files, and to archive such a lambda JDK 17 leaves out all that implements the
   * interface.
   */
  private static final Pattern UNARCHIVABLE =
      Pattern.compile(" source: |^@lambda-proxy \\S+ \\S+ \\S*\\)Lpicocli/");

  private final ArchiveFolder folder;
  private final Message recipe;
  private final Jdk jdk;
  private final Path scratch;

  private ArchiveBuilder(ArchiveFolder folder) {
    this.folder = folder;
    this.recipe = Message.decode(ArchiveFolder.read(folder.recipe()).strip());
    this.jdk = Jdk.at(Path.of(recipe.get("jdk")));
    this.scratch = folder.path().resolve("scratch");
  }

  static Message recipe(Jdk jdk, JvmOptions options, List<Path> jars) {
    return new Message("archive")
        .with("jdk", jdk.home())
        .with("link", options.allowsLinking())
        .withAll("shaping", options.shapingArchive())
        .withAll("using", options.withArchive())
        .withAll("jar", jars);
  }

  /**
   * Starts a builder that may outlive this process. It holds none of the runner's streams, so
   * nobody who reads those waits for it.
   */
  static void start(ArchiveFolder folder, Message recipe) throws IOException {
    ArchiveFolder.write(folder.recipe(), recipe.toString());
    List<String> command = new ArrayList<>(OperatingSystem.CURRENT.backgrounding());
    command.addAll(
        List.of(
            Jdk.current().java().toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            Cache.ownJar().getAbsolutePath(),
            ArchiveBuilder.class.getName(),
            folder.path().toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.path().toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    // The recipe holds those of these options that matter; an agent among them must not run.
    builder.environment().keySet().removeAll(Environment.OPTION_VARIABLES);
    builder.start().getOutputStream().close();
  }

  public static void main(String[] args) throws IOException {
    ArchiveFolder folder = new ArchiveFolder(Path.of(args[0]));
    Path lock = folder.path().resolve("lock");
    try (FileChannel channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      // Whoever holds it is making the same archive.
      channel.lock();
      if (!folder.isUpToDate()) {
        new ArchiveBuilder(folder).build(archivable(folder.classLists()));
      }
    }
    ArchiveFolder.prune(folder.cache());
  }

  /**
   * Joins lists that {@code -XX:DumpLoadedClassList} wrote into one that a dump can use. That
   * passes over the classes which it does not find.
   */
  static String archivable(List<String> classLists) {
    return classLists.stream()
        // A JVM that was killed leaves half a line.
        .flatMap(text -> text.substring(0, text.lastIndexOf('\n') + 1).lines())
        .filter(UNARCHIVABLE.asPredicate().negate())
        .map(line -> line.split(" id: ", 2)[0] + "\n")
        .distinct()
        .collect(Collectors.joining());
  }

  private void build(String classes) throws IOException {
    FileTrees.delete(scratch);
    try {
      Path list = scratch.resolve("classes.txt");
      Path dumped = scratch.resolve("archive.jsa");
      ArchiveFolder.write(list, classes);
      ArchiveFolder.write(scratch.resolve(JarFile.MANIFEST_NAME), "");
      String problem = attempt(list, dumped, recipe.flag("link"));
      if (problem != null && recipe.flag("link")) {
        problem = attempt(list, dumped, false);
      }
      if (problem == null) {
        folder.publish(dumped);
      } else {
        ArchiveFolder.write(folder.failureNote(), problem);
      }
    } finally {
      FileTrees.delete(scratch);
    }
  }

  /** Returns what went wrong, or null. */
  private @Nullable String attempt(Path list, Path dumped, boolean link) throws IOException {
    List<Path> classPath = new ArrayList<>(recipe.all("jar").stream().map(Path::of).toList());
    List<String> dump = new ArrayList<>(List.of("-Xshare:dump", "-XX:SharedClassListFile=" + list));
    if (link) {
      dump.add("-XX:+AOTClassLinking");
    }
    dump.addAll(JavaCommand.classPathArgs(jdk, classPath, scratch));
    String problem = java("making the archive", dumped, dump);
    if (problem != null) {
      return problem;
    }
    classPath.add(scratch);
    List<String> trial = new ArrayList<>(List.of("-Xshare:on"));
    trial.addAll(recipe.all("using"));
    trial.addAll(JavaCommand.classPathArgs(jdk, classPath, scratch));
    trial.add(SearchOrder.class.getName());
    return java("trying the archive", dumped, trial);
  }

  private @Nullable String java(String what, Path archive, List<String> args) {
    List<String> command = new ArrayList<>(List.of(jdk.java().toString()));
    command.addAll(recipe.all("shaping"));
    command.add("-XX:SharedArchiveFile=" + archive);
    command.addAll(args);
    try {
      ExternalCommand.Result result = ExternalCommand.run(command, scratch, Map.of(), LIMIT);
      List<String> lines = result.output().lines().toList();
      String end = String.join("\n", lines.subList(Math.max(0, lines.size() - 5), lines.size()));
      return result.exitCode() == 0 ? null : what + " on " + jdk.home() + " failed:\n" + end;
    } catch (SetupException e) {
      return e.getMessage();
    }
  }
}
