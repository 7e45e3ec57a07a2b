package dev.isorun.internal.runner.schedule;

import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How many forks run at once when the user does not say. */
public final class DefaultParallelism {
  private static final long MIB = 1 << 20;

  /** What a JVM needs beside its heap; also what is left for the runner. */
  private static final long OVERHEAD = 256 * MIB;

  private static final long USUAL_HEAP = 256 * MIB;
  private static final Pattern MAX_HEAP = Pattern.compile("-Xmx(\\d{1,12})([kKmMgG]?)");

  private DefaultParallelism() {}

  /**
   * The build's fork count; else as many of the container's cores as its memory and threads allow.
   *
   * @param jvmArgs those of each kind of fork; the one with the largest heap decides
   * @param harmless whether forks that would meet are kept apart. If not, they run one at a time
   */
  public static int of(Project project, Stream<List<String>> jvmArgs, boolean harmless) {
    return project.modules().stream()
        .map(TestModule::forkCount)
        .filter(Objects::nonNull)
        .min(Comparator.naturalOrder())
        .map(count -> Math.max(1, count))
        .orElseGet(
            () -> harmless ? fitting(cores(), OperatingSystem.CURRENT.memoryLimit(), jvmArgs) : 1);
  }

  private static int cores() {
    int cores = Runtime.getRuntime().availableProcessors();
    // A fork may start a JVM of its own, as Mockito does to attach its agent.
    return Math.min(
        cores, OperatingSystem.CURRENT.processLimit().map(limit -> limit.jvms() / 2).orElse(cores));
  }

  static int fitting(int cores, long memory, Stream<List<String>> jvmArgs) {
    long heap = jvmArgs.mapToLong(DefaultParallelism::heap).max().orElse(USUAL_HEAP);
    return (int) Math.max(1, Math.min(cores, (memory - OVERHEAD) / (heap + OVERHEAD)));
  }

  /** Within one JVM's arguments, the last {@code -Xmx} wins. */
  private static long heap(List<String> jvmArgs) {
    long heap = USUAL_HEAP;
    for (String arg : jvmArgs) {
      Matcher size = MAX_HEAP.matcher(arg);
      if (size.matches()) {
        int unit =
            size.group(2).isEmpty() ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        heap = (long) Math.min(1e15, Long.parseLong(size.group(1)) * Math.pow(1024, unit));
      }
    }
    return heap;
  }
}
