package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that {@code mpirun} or {@code srun} has reserved, with a {@link RankScript} per rank.
 */
final class ScriptedAllocation implements Launcher.Allocation {
  private static final long POLL_MS = 25;
  private static final Duration NO_LIMIT = Duration.ofDays(3650);
  private static final long EXIT_WAIT_MS = 5000;

  /** Lets a rank that ended by itself be noticed before those that the launcher then took down. */
  private static final long CUT_DELAY_MS = 300;

  private static final int TERMINATED = 143;

  private final ForkFiles files;
  private final Fork launcher;
  private final Runnable afterKill;
  private final Thread watcher = new Thread(this::watch, "isorun-launcher");
  private final CountDownLatch gone = new CountDownLatch(1);
  private final List<String> nodes = new ArrayList<>();
  private final Set<Integer> told = ConcurrentHashMap.newKeySet();
  private boolean remote;
  private volatile boolean quit;
  private volatile long goneAt;

  private ScriptedAllocation(ForkFiles files, Fork launcher, Runnable afterKill) {
    this.files = files;
    this.launcher = launcher;
    this.afterKill = afterKill;
  }

  /**
   * Starts the launcher, and waits until every place has reported. Null if the run is cancelled.
   *
   * @param afterKill cleans up after a launcher that had to be ended
   */
  static @Nullable ScriptedAllocation start(
      ForkHost host,
      ForkFiles group,
      List<String> launcher,
      int count,
      String rankVariable,
      Duration limit,
      Runnable afterKill)
      throws IOException {
    ForkFiles files = group.ofLauncher().create();
    RankScript.install(files.directory());
    List<String> command = new ArrayList<>(launcher);
    command.addAll(
        List.of(
            "/bin/sh",
            "-c",
            RankScript.ENTRY,
            "isorun-rank",
            files.directory().toString(),
            rankVariable));
    ScriptedAllocation allocation =
        new ScriptedAllocation(
            files,
            host.start(
                command, new Environment(Path.of("").toAbsolutePath(), Map.of(), false), files),
            afterKill);
    allocation.watcher.start();
    boolean placed = false;
    try {
      placed = allocation.awaitPlaces(host, count, limit, launcher);
      return placed ? allocation : null;
    } finally {
      if (!placed) {
        allocation.kill();
      }
    }
  }

  private void watch() {
    try {
      quit = launcher.await(NO_LIMIT, NO_LIMIT, event -> {}).cause() == Exit.Cause.ITSELF;
      if (!quit) {
        Thread.interrupted();
        afterKill.run();
      }
    } catch (IOException | SetupException e) {
      // The launcher is dead either way.
    } finally {
      goneAt = System.nanoTime();
      gone.countDown();
    }
  }

  private boolean awaitPlaces(ForkHost host, int count, Duration limit, List<String> command)
      throws IOException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (nodes.size() < count) {
      Path report = file(nodes.size(), "node");
      if (Files.exists(report)) {
        List<String> names = Files.readAllLines(report);
        remote |= !names.get(0).equals(OperatingSystem.CURRENT.hostName());
        nodes.add(names.get(1));
      } else if (host.isStopping() || Thread.currentThread().isInterrupted()) {
        return false;
      } else if (awaitGone(POLL_MS) || System.nanoTime() - deadline > 0 || cannotSeeFiles()) {
        if (host.isStopping()) {
          return false;
        }
        throw failure(command, gone.getCount() == 0 ? "" : " in " + Durations.format(limit));
      }
    }
    return true;
  }

  private boolean cannotSeeFiles() {
    return said().contains(RankScript.NO_SHARED_FILES);
  }

  private String said() {
    return (LogSlice.of(files.stderr()).read(2048) + LogSlice.of(files.stdout()).read(2048))
        .strip();
  }

  private SetupException failure(List<String> command, String when) {
    String cause =
        cannotSeeFiles()
            ? "a node cannot see this run's files: put the project, --state-dir and ISORUN_CACHE_DIR on a shared file system"
            : "the launcher did not start its processes" + when + ": check its arguments and hosts";
    return new SetupException(cause + "\n  " + ShellWords.join(command) + "\n" + said());
  }

  private Path file(int index, String kind) {
    return files.directory().resolve(index + "." + kind);
  }

  @Override
  public List<String> nodes() {
    return nodes;
  }

  @Override
  public boolean isRemote() {
    return remote;
  }

  @Override
  public Fork start(
      int index, ForkHost host, List<String> command, Environment environment, ForkFiles own)
      throws IOException {
    List<String> words = new ArrayList<>(command);
    words.set(0, ForkHost.executable(command.get(0), environment));
    environment.directory().toFile().mkdirs();
    Path draft =
        PrivateFiles.write(
            file(index, "draft"),
            RankScript.rank(
                    words,
                    environment,
                    own,
                    remote,
                    remote || own.endsWithOutput() ? null : host.control().output().open(own),
                    host.temporaryRoot())
                .getBytes(NativeText.CHARSET));
    Files.move(draft, file(index, "sh"), StandardCopyOption.ATOMIC_MOVE);
    return new Fork(
        host,
        new RemoteProcess(
            () -> number(index, "pid").map(Long::valueOf).orElse(launcher.pid()),
            () -> exitCode(index, own),
            file(index, "left"),
            !remote),
        own);
  }

  private Optional<Integer> exitCode(int index, ForkFiles own) {
    boolean cut = gone.getCount() == 0 && System.nanoTime() - goneAt > CUT_DELAY_MS * 1_000_000;
    Optional<Integer> code = number(index, "exit");
    if (code.isPresent()) {
      return code;
    }
    if (cut && quit && told.add(index)) {
      tellWhy(own);
    }
    return cut ? Optional.of(TERMINATED) : Optional.empty();
  }

  private Optional<Integer> number(int index, String kind) {
    try {
      Path file = file(index, kind);
      return Files.exists(file)
          ? Optional.of(Integer.valueOf(Files.readString(file).strip()))
          : Optional.empty();
    } catch (IOException | NumberFormatException e) {
      // A network file system may show the name before the content.
      return Optional.empty();
    }
  }

  /** Only the launcher knows of a time limit, a scancel or an MPI_Abort. */
  private void tellWhy(ForkFiles own) {
    try {
      Files.writeString(
          own.stderr(),
          "isorun: the launcher ended before this process did\n" + said() + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      // Its own log has the same.
    }
  }

  @Override
  public boolean wasCut(int index) {
    return !Files.exists(file(index, "exit"));
  }

  @Override
  public synchronized void end() {
    boolean interrupted = Thread.interrupted();
    try {
      Files.write(files.directory().resolve("end"), new byte[0]);
      awaitGone(EXIT_WAIT_MS);
    } catch (IOException e) {
      // Then the scripts cannot be told, and go with their launcher.
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    kill();
  }

  private void kill() {
    watcher.interrupt();
    boolean interrupted = Thread.interrupted();
    // Fork bounds its kills, and the clean-up has a limit of its own.
    awaitGone(NO_LIMIT.toMillis());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    end();
  }

  private boolean awaitGone(long millis) {
    try {
      return gone.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
