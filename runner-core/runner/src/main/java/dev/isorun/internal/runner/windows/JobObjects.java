package dev.isorun.internal.runner.windows;

import static dev.isorun.internal.runner.windows.Kernel32.SYSTEM;

import com.sun.jna.Native;
import dev.isorun.internal.fork.os.ForkLogs;
import dev.isorun.internal.fork.os.ForkOutput;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.os.ProcessTree;
import dev.isorun.internal.fork.os.UnnamedPipes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Process control through a job object for each fork. Whatever a member starts is a member too, and
 * Windows ends them all when the job's handle closes, as it does when this JVM is killed.
 */
final class JobObjects implements ProcessControl {
  private static final int EXTENDED_LIMITS = 9;
  private static final int EXTENDED_LIMITS_BYTES = 144;
  private static final int LIMIT_FLAGS_INDEX = 4;
  private static final int KILL_ON_CLOSE = 0x2000;
  private static final int NO_CRASH_DIALOG = 0x400;
  private static final int PROCESS_IDS = 3;
  private static final int MOST_PROCESSES = 4096;
  private static final int SET_QUOTA_AND_TERMINATE = 0x101;

  private final Set<Job> open = ConcurrentHashMap.newKeySet();

  @Override
  public ForkOutput output() {
    return new UnnamedPipes();
  }

  @Override
  public ProcessTree start(ProcessBuilder builder, ForkLogs files) throws IOException {
    // Made first, so that the process joins it before it can have done much.
    long handle = newJob();
    try {
      return new Job(handle, builder.start()).gather();
    } catch (IOException e) {
      SYSTEM.CloseHandle(handle);
      throw e;
    }
  }

  @Override
  public String newMarker() {
    return "";
  }

  @Override
  public ProcessTree adopt(Process process, String marker, ForkLogs files) throws IOException {
    return new Job(newJob(), process).gather();
  }

  private static long newJob() throws IOException {
    int[] limits = new int[EXTENDED_LIMITS_BYTES / Integer.BYTES];
    limits[LIMIT_FLAGS_INDEX] = KILL_ON_CLOSE | NO_CRASH_DIALOG;
    long job = SYSTEM.CreateJobObjectW(null, null);
    if (job == 0
        || !SYSTEM.SetInformationJobObject(job, EXTENDED_LIMITS, limits, EXTENDED_LIMITS_BYTES)) {
      throw new IOException("Windows made no job object: error " + Native.getLastError());
    }
    return job;
  }

  @Override
  public void discard(Path file, long from, long to) {
    try {
      FileHandle.punchHole(file, from, to);
    } catch (IOException e) {
      // The log is cut when its fork has ended.
    }
  }

  @Override
  public void close() {
    open.forEach(Job::release);
  }

  private final class Job implements ProcessTree {
    private final long handle;
    private final Process process;

    Job(long handle, Process process) {
      this.handle = handle;
      this.process = process;
    }

    /** Adds the process, and then what it has started in the moment before. */
    Job gather() {
      open.add(this);
      add(process.toHandle());
      process.descendants().forEach(this::add);
      return this;
    }

    /** This fails only for a process that has ended already. */
    private void add(ProcessHandle member) {
      long opened = SYSTEM.OpenProcess(SET_QUOTA_AND_TERMINATE, false, (int) member.pid());
      if (opened != 0) {
        SYSTEM.AssignProcessToJobObject(handle, opened);
        SYSTEM.CloseHandle(opened);
      }
    }

    @Override
    public Process process() {
      return process;
    }

    @Override
    public void observe() {
      // Windows keeps the list.
    }

    @Override
    public synchronized List<ProcessHandle> members() {
      // Two 32-bit counts, of all members and of those listed, and then the ids.
      long[] list = new long[1 + MOST_PROCESSES];
      if (open.contains(this)) {
        SYSTEM.QueryInformationJobObject(handle, PROCESS_IDS, list, list.length * Long.BYTES, null);
      }
      Stream<ProcessHandle> listed =
          Arrays.stream(list, 1, 1 + (int) (list[0] >>> 32))
              .boxed()
              .flatMap(pid -> ProcessHandle.of(pid).stream());
      return Stream.concat(Stream.of(process.toHandle()), listed)
          .distinct()
          .filter(ProcessHandle::isAlive)
          // Each console has a host, which ends after the last of its users.
          .filter(member -> !member.info().command().orElse("").endsWith("\\conhost.exe"))
          .toList();
    }

    @Override
    public synchronized void release() {
      if (open.remove(this)) {
        SYSTEM.CloseHandle(handle);
      }
    }
  }
}
