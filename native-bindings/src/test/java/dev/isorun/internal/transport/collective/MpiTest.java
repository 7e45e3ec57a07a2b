package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.Communicator;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.ReduceOp;
import dev.isorun.transport.testing.Child;
import dev.isorun.transport.testing.Collectives;
import dev.isorun.transport.testing.JvmSignals;
import dev.isorun.transport.testing.Mpirun;
import dev.isorun.transport.testing.Needs;
import dev.isorun.transport.testing.StandIns;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real Open MPI and MPICH, under their own launchers. */
class MpiTest {
  @ParameterizedTest
  @EnumSource
  void everyOperationTypeAndFallback(MpiFlavor flavor) {
    String output =
        launch(
                flavor,
                "operations",
                Map.of(),
                StandIns.build("vendor", "WITHOUT_ALL_GATHER").toString(),
                StandIns.build("vendor", "REFUSED_RANK=1").toString())
            .succeeded();

    assertThat(output)
        .contains(
            "rank 0 of 2 passed on [" + flavor.label() + "]",
            "rank 1 of 2 passed",
            "using MPI alone: ncclCommInitRank failed");
  }

  @ParameterizedTest
  @EnumSource
  void aRankThatThrowsEndsTheJobInsteadOfWaitingForItsPeer(MpiFlavor flavor) {
    Child job = launch(flavor, "throw", Map.of());

    assertThat(job.exitCode()).isNotZero();
    assertThat(job.output()).contains("rank 1 gives up");
  }

  @Test
  void theNameOfSlurmsPluginInARankIsNoChoiceOfLibrary() {
    Map<String, String> rank = Map.of("ISORUN_RANK", "0", "ISORUN_MPI", "pmix");
    List<String> command = Child.java(Embedded.class.getName(), "OPENMPI");

    assertThat(Mpirun.run(MpiFlavor.OPENMPI, 1, rank, command).succeeded()).contains("world of 1");
  }

  @Test
  void theOtherFlavorsLauncherIsRecognized() {
    Needs.program("mpirun.mpich", "mpich");

    assertThat(
            launch(MpiFlavor.OPENMPI, "throw", Map.of("ISORUN_MPI", "mpich", "UCX_TLS", "self,sm"))
                .output())
        .contains("the launcher started 2 ranks, but MPICH sees only this one");
  }

  @ParameterizedTest
  @EnumSource
  void mpiThatSomeoneElseStartedOrEndedIsNotStartedAgain(MpiFlavor flavor) {
    assertThat(
            Mpirun.run(flavor, 1, Map.of(), Child.java(Embedded.class.getName(), flavor.name()))
                .succeeded())
        .contains("world of 1");
  }

  private Child launch(
      MpiFlavor flavor, String scenario, Map<String, String> environment, String... libraries) {
    List<String> command = Child.java(Rank.class.getName(), scenario);
    command.addAll(List.of(libraries));
    return Mpirun.run(flavor, 2, environment, command);
  }

  static final class Embedded {
    public static void main(String[] args) {
      MpiLibrary library = new MpiLibrary(MpiFlavor.valueOf(args[0]));
      library.function("MPI_Init").call(0, 0);
      try (Communicator world = Communicator.mpiWorld(Device.host())) {
        System.out.println("world of " + world.size());
      }
      library.function("MPI_Finalize").call();
      assertFails(INVALID_USAGE, "finalized", () -> Communicator.mpiWorld(Device.host()));
    }
  }

  static final class Rank {
    private static final Device HOST = Device.host();

    public static void main(String[] args) {
      try (Communicator world = Communicator.mpiWorld(HOST);
          DeviceStream stream = HOST.newStream();
          Buffer halves = HOST.allocate(DataType.FLOAT16, 8)) {
        JvmSignals.raise();
        if (args[0].equals("throw")) {
          if (world.rank() == 1) {
            throw new IllegalStateException("rank 1 gives up");
          }
          world.recv(halves, 1, 1, stream);
        }
        Collectives checks = new Collectives(world, HOST, stream);
        EnumSet.complementOf(EnumSet.of(DataType.FLOAT16, DataType.BFLOAT16))
            .forEach(type -> checks.reductions(type, 3));
        EnumSet.allOf(DataType.class).forEach(type -> checks.movements(type, 3));
        checks.movements(DataType.INT32, 1 << 18);
        assertFails(
            NOT_SUPPORTED,
            "cannot reduce this type",
            () -> world.allReduce(halves, halves, 1, ReduceOp.SUM, stream));
        truncationIsAnException(world, halves, stream);
        unsignedValuesCompareAsUnsigned(world, stream);
        largeCountsAreSplit(stream);
        fallsBackPerOperation(Path.of(args[1]));
        fallsBackWhollyIfOneRankCannotJoin(Path.of(args[2]));
        System.out.println(
            "rank " + world.rank() + " of " + world.size() + " passed on " + world.backends());
      }
    }

    private static void truncationIsAnException(
        Communicator world, Buffer buffer, DeviceStream stream) {
      if (world.rank() == 0) {
        world.send(buffer, 8, 1, stream);
      } else {
        assertFails(SYSTEM_ERROR, "truncated", () -> world.recv(buffer, 1, 0, stream));
      }
    }

    private static void unsignedValuesCompareAsUnsigned(Communicator world, DeviceStream stream) {
      for (DataType type :
          List.of(DataType.UINT8, DataType.UINT16, DataType.UINT32, DataType.UINT64)) {
        for (ReduceOp op : List.of(ReduceOp.MAX, ReduceOp.MIN)) {
          try (Buffer buffer = HOST.allocate(type, 100)) {
            buffer.fill((byte) (world.rank() == 0 ? 0xf0 : 1));
            world.allReduce(buffer, buffer, 100, op, stream);
            assertThat(buffer.toBytes())
                .as("%s of %s", op, type)
                .containsOnly(op == ReduceOp.MAX ? 0xf0 : 1);
          }
        }
      }
    }

    /** With a limit of 4 elements in place of 2^31 - 1. */
    private static void largeCountsAreSplit(DeviceStream stream) {
      MpiBackend backend = new MpiBackend(MpiSession.get(), 4);
      try (Communicator all =
              new CheckedCommunicator(backend.rank, 2, NativeDevice.HOST, List.of(backend));
          Buffer mine = HOST.allocate(DataType.INT64, 10);
          Buffer theirs = HOST.allocate(DataType.INT64, 10)) {
        mine.write(new long[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
        all.allReduce(mine, mine, 9, ReduceOp.SUM, stream);
        all.group(
            () -> {
              all.recv(theirs, 10, 1 - all.rank(), stream);
              all.send(mine, 10, 1 - all.rank(), stream);
            });
        assertThat(theirs.toLongs()).containsExactly(2, 4, 6, 8, 10, 12, 14, 16, 18, 10);
        assertFails(NOT_SUPPORTED, "too large", () -> all.allGather(mine, theirs, 3, stream));
      }
    }

    /** The stand-in lacks allGather, INT16 and host memory, so these go through MPI. */
    private static void fallsBackPerOperation(Path library) {
      Device gpu = NativeDevice.gpus(StandIns.platform(library)).get(0);
      try (Communicator all = Communicator.mpiWorld(gpu);
          DeviceStream stream = gpu.newStream();
          Buffer mine = gpu.allocate(DataType.INT32, 1);
          Buffer both = gpu.allocate(DataType.INT32, 2)) {
        assertThat(all.backends()).hasSize(2).startsWith("NCCL");
        mine.write(new int[] {all.rank() + 5});
        all.allGather(mine, both, 1, stream);
        assertThat(both.toInts()).containsExactly(5, 6);
        new Collectives(all, gpu, stream).reductions(DataType.INT16, 3);
        new Collectives(all, HOST, stream).movements(DataType.INT32, 3);
      }
    }

    private static void fallsBackWhollyIfOneRankCannotJoin(Path library) {
      Device gpu = NativeDevice.gpus(StandIns.platform(library)).get(0);
      try (Communicator all = Communicator.mpiWorld(gpu);
          DeviceStream stream = gpu.newStream()) {
        assertThat(all.backends()).hasSize(1).doesNotContain("NCCL");
        new Collectives(all, gpu, stream).movements(DataType.FLOAT32, 100);
      }
    }
  }
}
