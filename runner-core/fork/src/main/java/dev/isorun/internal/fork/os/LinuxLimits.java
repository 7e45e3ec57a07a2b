package dev.isorun.internal.fork.os;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what this process may use from {@code /proc} and its control groups. */
final class LinuxLimits {
  /** A limit beyond this is out of any run's reach, so what counts against it is not looked up. */
  private static final long AMPLE = 100_000;

  private static final Pattern OF_USER = Pattern.compile("Max processes +(\\d{1,18})");

  private LinuxLimits() {}

  /** Read from the files, because starting the management beans would slow every run. */
  static long ofMemory() {
    return Stream.of("memory.max", "memory/memory.limit_in_bytes")
        .map(file -> read(new File("/sys/fs/cgroup", file)).strip())
        .filter(bytes -> bytes.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  static Optional<ProcessLimit> ofProcesses(Path root) {
    List<ProcessLimit> limits = ofControlGroups(root);
    ofUser(root.resolve("proc")).ifPresent(limits::add);
    return limits.stream().min(Comparator.comparingLong(ProcessLimit::room));
  }

  private static Optional<ProcessLimit> ofUser(Path proc) {
    Matcher limit = OF_USER.matcher(read(proc.resolve("self/limits")));
    long most = limit.find() ? Long.parseLong(limit.group(1)) : AMPLE;
    long user = field(read(proc.resolve("self/status")), "Uid");
    // The kernel does not hold root to it.
    if (most >= AMPLE || user == 0) {
      return Optional.empty();
    }
    long used = 0;
    for (String name : requireNonNullElse(proc.toFile().list(), new String[0])) {
      String status =
          Character.isDigit(name.charAt(0)) ? read(proc.resolve(name).resolve("status")) : "";
      used += field(status, "Uid") == user ? field(status, "Threads") : 0;
    }
    return Optional.of(new ProcessLimit("ulimit -u", most, used));
  }

  /** Of this process's group and those around it, in either version of control groups. */
  private static List<ProcessLimit> ofControlGroups(Path root) {
    List<ProcessLimit> limits = new ArrayList<>();
    for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
      String[] parts = line.split(":", 3);
      if (parts.length == 3 && (parts[1].isEmpty() || parts[1].equals("pids"))) {
        File top = root.resolve("sys/fs/cgroup").resolve(parts[1]).toFile();
        for (File group = new File(parts[2]); group != null; group = group.getParentFile()) {
          File directory = new File(top, group.getPath());
          String most = read(new File(directory, "pids.max")).strip();
          String used = read(new File(directory, "pids.current")).strip();
          if (most.matches("\\d{1,18}")
              && used.matches("\\d{1,18}")
              && Long.parseLong(most) < AMPLE) {
            limits.add(
                new ProcessLimit(
                    "the container's pids.max", Long.parseLong(most), Long.parseLong(used)));
          }
        }
      }
    }
    return limits;
  }

  /** The first number of a line in a process's status, or 0. */
  private static long field(String status, String name) {
    Matcher line = Pattern.compile("\n" + name + ":\\s+(\\d+)").matcher(status);
    return line.find() ? Long.parseLong(line.group(1)) : 0;
  }

  /** Empty for a process that has ended or is another user's, or a file that this system lacks. */
  static String read(File file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  private static String read(Path file) {
    return read(file.toFile());
  }
}
