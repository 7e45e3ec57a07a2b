package dev.isorun.internal.fork.os;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Process control through sessions and {@code /proc}. Each fork leads a session of its own, which
 * also keeps the terminal's Ctrl-C away from it. A descendant that left the session is still known
 * by its parent, by the marker in its environment, by the recorder's log, or by the output that it
 * holds open.
 */
final class LinuxProcesses implements ProcessControl {
  private static final String MARKED =
      "grep -lsF \"" + MARKER + "=$1\" /proc/[0-9]*/environ | cut -d/ -f3";

  private static final String DELETED = " (deleted)";

  private static final int MOST_SCANS = 20;

  private record Stat(
      long pid, char state, long parent, long session, long threads, long startTime) {
    /** A process whose first thread has ended looks like a zombie, while its others run. */
    boolean hasEnded() {
      return (state == 'Z' || state == 'X') && threads <= 1;
    }
  }

  /**
   * @param complete false if a process has ended meanwhile, which may have left a child unlisted
   */
  private record Scan(List<ProcessHandle> members, boolean complete) {}

  private final Path setsid;
  private final String runToken;
  private final Reaper reaper;
  private final OutputPipes pipes;
  private final long ownStartTime;
  private final AtomicLong forks = new AtomicLong();

  private volatile SeenProcesses lastScan = SeenProcesses.NONE;

  LinuxProcesses(Path setsid, String runToken, Path temporaryRoot) throws IOException {
    this.setsid = setsid;
    this.runToken = runToken;
    Path root = temporaryRoot.toAbsolutePath();
    // Templates and their helpers have their files there. They run no test, and may never be
    // awaited.
    this.pipes = new OutputPipes(root, files -> !files.directory().startsWith(root));
    Stat own = stat("self");
    this.ownStartTime = own == null ? 0 : own.startTime();
    this.reaper = new Reaper(List.of(setsid.toString()), MARKED, runToken, temporaryRoot);
  }

  @Override
  public ForkOutput output() {
    return pipes;
  }

  @Override
  public ProcessTree start(ProcessBuilder builder, ForkLogs files) throws IOException {
    String marker = newMarker();
    builder.environment().put(MARKER, marker);
    builder.command().add(0, setsid.toString());
    return adopt(builder.start(), marker, files);
  }

  @Override
  public boolean tracksSessions() {
    return true;
  }

  @Override
  public String newMarker() {
    return runToken + "-" + forks.incrementAndGet();
  }

  @Override
  public ProcessTree adopt(Process process, String marker, ForkLogs files) throws IOException {
    OutputTargets targets = pipes.targetsOf(files);
    Set<Path> logs = Set.of(targets.stdout().toRealPath(), targets.stderr().toRealPath());
    return new ProcessTree() {
      @Override
      public Process process() {
        return process;
      }

      @Override
      public void observe() {
        // The first scan reads every process of the machine, so it is best made while waiting.
        if (lastScan.equals(SeenProcesses.NONE)) {
          members();
        }
      }

      @Override
      public List<ProcessHandle> members() {
        Scan scan = find(process.pid(), marker, logs, files.mappedFile());
        for (int i = 1; i < MOST_SCANS && !scan.complete() && scan.members().isEmpty(); i++) {
          scan = find(process.pid(), marker, logs, files.mappedFile());
        }
        return scan.members();
      }
    };
  }

  private Scan find(long leader, String marker, Set<Path> logs, @Nullable Path mapped) {
    long number = Long.parseLong(marker.substring(marker.lastIndexOf('-') + 1));
    SeenProcesses earlier = lastScan;
    long startedAt = System.nanoTime();
    long pidBefore = lastPid();
    Map<Long, Long> seen = new HashMap<>();
    String[] names = list("");
    long pidAfter = lastPid();
    long begun = forks.get();
    boolean anyEnded = false;
    List<Stat> others = new ArrayList<>();
    Set<Long> tree = new LinkedHashSet<>();
    for (String name : names) {
      if (!Character.isDigit(name.charAt(0))) {
        continue;
      }
      long pid = Long.parseLong(name);
      long since = earlier.forksWhenSeen(pid, pidAfter, startedAt).orElse(begun);
      seen.put(pid, since);
      Stat stat = since >= number ? stat(name) : null;
      if (stat == null || stat.hasEnded()) {
        anyEnded |= since >= number;
        continue;
      }
      if (stat.startTime() <= ownStartTime) {
        seen.put(pid, 0L);
      } else if (stat.pid() == leader || stat.session() == leader) {
        tree.add(stat.pid());
      } else if (stat.parent() == ProcessHandle.current().pid()) {
        // Another fork.
        continue;
      } else if (isOfFork(liveThreadOf(name), marker, logs, mapped)) {
        tree.add(stat.pid());
      } else {
        others.add(stat);
      }
    }
    lastScan = new SeenProcesses(seen, pidBefore, startedAt);
    for (int size = 0; size != tree.size(); ) {
      size = tree.size();
      others.stream().filter(s -> tree.contains(s.parent())).forEach(s -> tree.add(s.pid()));
    }
    List<ProcessHandle> members =
        tree.stream().flatMap(pid -> ProcessHandle.of(pid).stream()).toList();
    anyEnded |= members.size() < tree.size();
    return new Scan(members, !anyEnded || lastPid() == pidBefore);
  }

  /** The one that the kernel has given out last, which ends that file; 0 if it does not say. */
  private static long lastPid() {
    String load = LinuxLimits.read(new File("/proc/loadavg")).strip();
    return load.isEmpty() ? 0 : Long.parseLong(load.substring(load.lastIndexOf(' ') + 1));
  }

  private static boolean isOfFork(
      String pid, String marker, Set<Path> logs, @Nullable Path mapped) {
    return isMarked(pid, marker, mapped) || writesTo(pid, logs);
  }

  /** One that has cleared its environment is known by the file that the recorder has it map. */
  private static boolean isMarked(String pid, String marker, @Nullable Path mapped) {
    String variables = read(pid, "environ");
    return variables.contains(MARKER + "=")
        ? variables.contains(MARKER + "=" + marker + "\0")
        : mapped != null && read(pid, "maps").replace(DELETED, "").contains(endOf(mapped) + "\n");
  }

  /** The run's directory and the name, which are ASCII and hold no link. */
  private static String endOf(Path file) {
    return "/" + file.subpath(file.getNameCount() - 2, file.getNameCount());
  }

  /** The directory beneath /proc that shows a process's memory and descriptors. */
  private static String liveThreadOf(String pid) {
    boolean firstLives = new File("/proc/" + pid + "/cwd").exists();
    String[] threads = firstLives ? new String[0] : list(pid + "/task");
    return threads.length < 2 ? pid : pid + "/task/" + threads[1];
  }

  private static String[] list(String directory) {
    return requireNonNullElse(new File("/proc/" + directory).list(), new String[0]);
  }

  private static boolean writesTo(String pid, Set<Path> logs) {
    for (String descriptor : List.of("1", "2")) {
      try {
        if (logs.contains(fileOf(pid, descriptor))) {
          return true;
        }
      } catch (IOException | InvalidPathException e) {
        // It has been closed, or is none of isorun's.
      }
    }
    return false;
  }

  /** A pipe's name is removed when its fork ends, which a service outlives. */
  private static Path fileOf(String pid, String descriptor) throws IOException {
    Path file = Files.readSymbolicLink(Path.of("/proc", pid, "fd", descriptor));
    String name = file.toString();
    return name.endsWith(DELETED) ? Path.of(name.substring(0, name.lastIndexOf(DELETED))) : file;
  }

  private static @Nullable Stat stat(String pid) {
    String line = read(pid, "stat");
    // The fields follow the program's name, which may itself hold spaces and parentheses.
    String[] fields = line.substring(line.lastIndexOf(')') + 1).strip().split(" ");
    return fields.length < 20
        ? null
        : new Stat(
            Long.parseLong(line.substring(0, line.indexOf(' '))),
            fields[0].charAt(0),
            Long.parseLong(fields[1]),
            Long.parseLong(fields[3]),
            Long.parseLong(fields[17]),
            Long.parseLong(fields[19]));
  }

  private static String read(String pid, String file) {
    return LinuxLimits.read(new File("/proc/" + pid, file));
  }

  @Override
  public void discard(Path file, long from, long to) {
    try {
      ExternalCommand.run(
          List.of("fallocate", "-p", "-o", "" + from, "-l", "" + (to - from), file.toString()),
          Path.of("/"),
          Map.of(),
          Duration.ofSeconds(10));
    } catch (SetupException e) {
      // The log is cut when its fork has ended.
    }
  }

  @Override
  public void close() {
    pipes.close();
    reaper.dismiss();
  }
}
