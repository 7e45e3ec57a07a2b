package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The real Slurm and munge, as fixtures/ranks/slurm-cluster starts them. */
record SlurmCluster(Path directory, Isorun.Running daemons) {
  static SlurmCluster start(Path directory) throws IOException {
    Natives.program("srun", "slurm-client");
    Natives.need(Files.exists(Path.of("/usr/sbin/slurmctld")), "slurmctld");
    Natives.need(Files.exists(Path.of("/usr/sbin/slurmd")), "slurmd");
    Natives.need(Files.exists(Path.of("/usr/sbin/munged")), "munge");
    List<String> command =
        new ArrayList<>(
            List.of(RankSuite.FIXTURE.resolve("slurm-cluster").toString(), directory.toString()));
    try (ServerSocket a = freePort();
        ServerSocket b = freePort();
        ServerSocket c = freePort()) {
      List.of(a, b, c).forEach(socket -> command.add("" + socket.getLocalPort()));
    }
    SlurmCluster cluster = new SlurmCluster(directory, Isorun.in(directory).startCommand(command));
    Isorun.awaitThat("the cluster", cluster::isUp);
    return cluster;
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private boolean isUp() {
    assertThat(daemons.process().isAlive())
        .as(() -> Isorun.read(daemons.logs().resolve("err")))
        .isTrue();
    return Files.exists(directory.resolve("slurmctld.pid"))
        && ask("sinfo", "--noheader", "--format=%D %T").out().strip().equals("2 idle");
  }

  /** For a client of this cluster, even where the tests run in a job of another. */
  Isorun client(Path workingDirectory) {
    Isorun isorun = Isorun.in(workingDirectory);
    System.getenv().keySet().stream()
        .filter(name -> name.startsWith("SLURM_"))
        .forEach(name -> isorun.env(name, null));
    return isorun.env("SLURM_CONF", directory.resolve("slurm.conf").toString());
  }

  Ran ask(String... command) {
    return client(directory).startCommand(List.of(command)).await();
  }

  /** The state of each job that waits or runs. One that is completing has no process left. */
  List<String> jobs() {
    return ask("squeue", "--noheader", "--states=PENDING,RUNNING", "--format=%T")
        .exitedWith(0)
        .out()
        .lines()
        .toList();
  }

  void stop() throws IOException {
    daemons.process().getOutputStream().close();
    daemons.await();
  }
}
