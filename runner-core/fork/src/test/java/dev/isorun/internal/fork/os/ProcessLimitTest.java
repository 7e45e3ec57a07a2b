package dev.isorun.internal.fork.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessLimitTest {
  @TempDir Path root;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }

  private void process(String pid, int user, int threads) throws IOException {
    write(
        "proc/" + pid + "/status",
        "Name:\tx\nUid:\t%d\t0\nThreads:\t%d\n".formatted(user, threads));
  }

  @Test
  void theLimitWithTheLeastRoomCounts() throws IOException {
    write("proc/self/limits", "Max processes             110                  200     processes\n");
    process("self", 0, 20);
    assertThat(LinuxLimits.ofProcesses(root)).as("for root").isEmpty();

    process("self", 7, 20);
    process("1", 7, 20);
    process("2", 7, 5);
    process("3", 8, 50);
    assertThat(LinuxLimits.ofProcesses(root)).contains(new ProcessLimit("ulimit -u", 110, 25));

    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/pids.max", "max\n");
    write("sys/fs/cgroup/job/pids.max", "500\n");
    write("sys/fs/cgroup/job/pids.current", "480\n");
    assertThat(LinuxLimits.ofProcesses(root))
        .contains(new ProcessLimit("the container's pids.max", 500, 480));
  }

  @Test
  void onlyARefusedThreadIsPutDownToALimit() {
    assertThat(ProcessLimit.explain("Failed to start thread - pthread_create failed (EAGAIN)"))
        .get()
        .asString()
        .contains("allows no more threads");
    assertThat(ProcessLimit.explain("Unrecognized VM option 'Threads'")).isEmpty();
  }
}
