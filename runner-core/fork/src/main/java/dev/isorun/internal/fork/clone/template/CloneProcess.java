package dev.isorun.internal.fork.clone.template;

import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.StreamlessProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A clone, which is its template's child and not this JVM's. The template reports its exit code. If
 * the template has died or hangs, the code comes from the kernel or from the clone's own record.
 */
final class CloneProcess extends StreamlessProcess {
  private static final long POLL_MS = 50;
  private static final long REPORT_GRACE_MS = 500;
  private static final int KILLED = 128 + 9;

  /** In /proc/PID/stat, counted from the first field after the program's name. */
  private static final int EXIT_STATUS_FIELD = 49;

  private final long pid;
  private final ForkFiles files;
  private final CompletableFuture<Integer> code = new CompletableFuture<>();

  CloneProcess(long pid, ForkFiles files) {
    this.pid = pid;
    this.files = files;
  }

  /** Where a clone that calls {@code exit} writes its code, as one byte. */
  static Path exitFile(ForkFiles files) {
    return files.directory().resolve("exit-code");
  }

  void exited(int exitCode) {
    code.complete(exitCode);
  }

  @Override
  public long pid() {
    return pid;
  }

  @Override
  public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
    if (isReportedWithin(unit.toMillis(timeout))) {
      return true;
    }
    String[] status = status();
    if (status.length > 0 && !status[0].equals("Z")) {
      return false;
    }
    if (!isReportedWithin(REPORT_GRACE_MS)) {
      code.complete(unreportedCode(status));
    }
    return true;
  }

  private boolean isReportedWithin(long millis) throws InterruptedException {
    try {
      code.get(millis, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException | ExecutionException e) {
      return false;
    }
  }

  /** Empty if the process is gone. */
  private String[] status() {
    try {
      String line =
          Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
      return line.substring(line.lastIndexOf(')') + 1).strip().split(" ");
    } catch (IOException e) {
      return new String[0];
    }
  }

  /** Without any record the clone did not call {@code exit}, so a signal ended it. */
  private int unreportedCode(String[] zombie) {
    if (zombie.length > EXIT_STATUS_FIELD) {
      int status = Integer.parseInt(zombie[EXIT_STATUS_FIELD]);
      return (status & 0x7f) == 0 ? status >> 8 : 128 + (status & 0x7f);
    }
    try {
      byte[] recorded = Files.readAllBytes(exitFile(files));
      return recorded.length == 1 ? recorded[0] & 0xff : KILLED;
    } catch (IOException e) {
      return KILLED;
    }
  }

  @Override
  public int waitFor() throws InterruptedException {
    while (!waitFor(POLL_MS, TimeUnit.MILLISECONDS)) {
      // As unbounded as the method that it overrides; isorun itself always gives a limit.
    }
    return exitValue();
  }

  @Override
  public int exitValue() {
    if (!code.isDone()) {
      throw new IllegalThreadStateException("the clone " + pid + " is running");
    }
    return code.join();
  }

  @Override
  public void destroy() {
    if (!code.isDone()) {
      ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
    }
  }
}
