package dev.isorun.internal.fork.process;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.os.ForkLogs;
import dev.isorun.internal.fork.touch.Recording;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The directory that a fork and its parent share, and the fork's own temporary directory.
 *
 * @param recording takes what its processes touch; null if that is not recorded
 */
public record ForkFiles(
    Path directory, Path temporary, @Nullable Recording recording, ForkLogs.Role role)
    implements ForkLogs {
  private static final String CRASH_LOG = "hs_err.log";
  private static final String KEPT_TEMPORARY = "tmp";

  public ForkFiles(Path directory, Path temporary) {
    this(directory, temporary, null, Role.SHOWN);
  }

  public ForkFiles recordedIn(@Nullable Recording log) {
    return new ForkFiles(directory, temporary, log, role);
  }

  public ForkFiles withOutput(Role other) {
    return new ForkFiles(directory, temporary, recording, other);
  }

  @Override
  public Path stdout() {
    return directory.resolve(Protocol.STDOUT_FILE);
  }

  @Override
  public Path stderr() {
    return directory.resolve(Protocol.STDERR_FILE);
  }

  @Override
  public @Nullable Path mappedFile() {
    return recording == null ? null : recording.file();
  }

  Path request() {
    return directory.resolve(Protocol.REQUEST_FILE);
  }

  public Path events() {
    return directory.resolve(Protocol.EVENTS_FILE);
  }

  public Path crashLog() {
    return directory.resolve(CRASH_LOG);
  }

  /** Whether this file of a fork, or of one of its ranks, is the log of a JVM's crash. */
  public static boolean isCrashLog(Path file) {
    return file.endsWith(CRASH_LOG);
  }

  /** See {@link ForkHost#logLoadedClasses}. It outlasts both directories. */
  public Path classLog() {
    return temporary.resolveSibling(temporary.getFileName() + ".classes");
  }

  public Path threadDump() {
    return directory.resolve("threads.txt");
  }

  /** The directories of one rank. They are created just before the ranks start. */
  public ForkFiles ofRank(int rank) {
    return part("rank-" + rank).recordedIn(recording);
  }

  public ForkFiles ofLauncher() {
    return part("launcher");
  }

  private ForkFiles part(String name) {
    return new ForkFiles(directory.resolve(name), temporary.resolve(name));
  }

  /** Makes both directories. */
  public ForkFiles create() throws IOException {
    return new ForkFiles(
        Files.createDirectory(directory), Files.createDirectories(temporary), recording, role);
  }

  /**
   * Whether this file of a fork, or of one of its ranks, is the copy of its temporary directory.
   */
  public static boolean isKeptTemporary(String file) {
    return new File(file).getName().equals(KEPT_TEMPORARY);
  }

  /** Has {@link #temporary} lead to the directory that the fork uses, which may be a set-up's. */
  public void pointTemporaryAt(Path used) throws IOException {
    if (!used.equals(temporary)) {
      FileTrees.delete(temporary);
      Files.createSymbolicLink(temporary, used);
    } else if (Files.isSymbolicLink(temporary)) {
      Files.delete(temporary);
      Files.createDirectory(temporary);
    }
  }

  /** Copies the temporary files, if there are any, to the logs. */
  void keepTemporary() {
    FileTrees.copyFiles(temporary, directory.resolve(KEPT_TEMPORARY));
  }

  /** How much the fork has printed so far. */
  public LogOffsets printed() {
    return new LogOffsets(stdout().toFile().length(), stderr().toFile().length());
  }

  /**
   * Once the output has been read: deletes all but logs, dumps and kept files, and returns those.
   */
  public List<Path> tidy() {
    List<Path> kept = new ArrayList<>();
    for (Path file : List.of(stdout(), stderr(), crashLog(), threadDump())) {
      if (file.toFile().length() > 0) {
        kept.add(file);
        LogSlice.trimLog(file);
      }
    }
    for (File file : requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
      if (file.getName().matches("rank-\\d+|launcher")) {
        kept.addAll(new ForkFiles(file.toPath(), temporary).tidy());
      } else if (isKeptTemporary(file.getName())) {
        kept.add(file.toPath());
      } else if (!kept.contains(file.toPath())) {
        file.delete();
      }
    }
    directory.toFile().delete();
    return kept;
  }
}
