package dev.isorun.transport.testing;

import dev.isorun.internal.transport.collective.MpiFlavor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts ranks with an MPI's own launcher, on shared memory and loopback. */
public final class Mpirun {
  private Mpirun() {}

  public static Child run(
      MpiFlavor flavor, int ranks, Map<String, String> environment, List<String> program) {
    List<String> command = new ArrayList<>();
    if (flavor == MpiFlavor.OPENMPI) {
      Needs.program("mpirun.openmpi", "openmpi-bin");
      command.addAll(
          List.of(
              "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
                  .split(" ")));
    } else {
      Needs.program("mpirun.mpich", "mpich");
      command.addAll(
          List.of("mpirun.mpich -launcher fork -iface lo -genv UCX_TLS self,sm".split(" ")));
    }
    command.addAll(List.of("-n", String.valueOf(ranks)));
    command.addAll(program);
    return Child.run(environment, command);
  }
}
