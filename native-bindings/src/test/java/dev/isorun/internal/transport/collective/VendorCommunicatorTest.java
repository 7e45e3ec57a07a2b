package dev.isorun.internal.transport.collective;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.TransportException.Status.NOT_SUPPORTED;
import static dev.isorun.transport.TransportException.Status.SYSTEM_ERROR;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.transport.device.NativeDevice;
import dev.isorun.internal.transport.ffi.Cleanup;
import dev.isorun.transport.Buffer;
import dev.isorun.transport.Communicator;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.Platform;
import dev.isorun.transport.ReduceOp;
import dev.isorun.transport.testing.Collectives;
import dev.isorun.transport.testing.StandIns;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The NCCL binding and the argument checks, on the stand-in library. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VendorCommunicatorTest {
  private Platform platform;
  private Device gpu;
  private Device otherGpu;
  private Communicator alone;
  private DeviceStream stream;
  private Buffer four;

  @BeforeEach
  void joinAlone() {
    platform = StandIns.platform(StandIns.build("vendor"));
    gpu = NativeDevice.gpus(platform).get(0);
    otherGpu = NativeDevice.gpus(platform).get(1);
    alone = Communicator.join(NcclLibrary.of(platform).uniqueId(), 1, 0, gpu);
    stream = gpu.newStream();
    four = gpu.allocate(DataType.INT32, 4);
  }

  @AfterEach
  void close() {
    if (four != null) {
      Cleanup.inOrder(four::close, stream::close, alone::close);
    }
  }

  @ParameterizedTest
  @CsvSource({"cuda, nccl, NCCL", "musa, mccl, MCCL"})
  void everyOperationBetweenThreads(String runtime, String collectives, String name)
      throws Exception {
    List<String> files =
        List.of(
            StandIns.build("vendor", "RUNTIME=" + runtime, "CCL=" + collectives, "DEVICES=3")
                .toString());
    Platform vendor =
        new Platform(
            runtime,
            5,
            () -> true,
            List.of(),
            new Platform.Library(runtime, files),
            new Platform.Library(collectives, files));
    byte[] id = NcclLibrary.of(vendor).uniqueId();
    ExecutorService threads = Executors.newFixedThreadPool(3);
    List<Future<List<String>>> ranks =
        IntStream.range(0, 3)
            .mapToObj(
                rank ->
                    threads.submit(
                        () -> {
                          Device device = NativeDevice.gpus(vendor).get(rank);
                          try (Communicator all = Communicator.join(id, 3, rank, device);
                              DeviceStream own = device.newStream()) {
                            Collectives checks = new Collectives(all, device, own);
                            List.of(
                                    DataType.INT32,
                                    DataType.INT64,
                                    DataType.FLOAT32,
                                    DataType.FLOAT64)
                                .forEach(type -> checks.reductions(type, 5));
                            EnumSet.complementOf(EnumSet.of(DataType.INT16, DataType.UINT16))
                                .forEach(type -> checks.movements(type, 5));
                            return all.backends();
                          }
                        }))
            .toList();
    threads.shutdown();

    for (Future<List<String>> rank : ranks) {
      assertThat(rank.get()).containsExactly(name);
    }
  }

  @Test
  void refusesBadArguments() {
    try (Buffer floats = gpu.allocate(DataType.FLOAT32, 4);
        Buffer elsewhere = otherGpu.allocate(DataType.INT32, 4);
        DeviceStream otherStream = otherGpu.newStream()) {
      assertFails(
          INVALID_ARGUMENT,
          "peer 1 is not among the ranks 0 to 0",
          () -> alone.send(four, 0, 1, stream));
      assertFails(INVALID_ARGUMENT, "root -1", () -> alone.broadcast(four, 1, -1, stream));
      assertFails(INVALID_ARGUMENT, "count is -1", () -> alone.broadcast(four, -1, 0, stream));
      assertFails(
          INVALID_ARGUMENT,
          "5 elements do not fit a buffer of 4",
          () -> alone.broadcast(four, 5, 0, stream));
      assertFails(
          INVALID_ARGUMENT, "do not fit", () -> alone.broadcast(four, Long.MAX_VALUE, 0, stream));
      assertFails(
          INVALID_ARGUMENT, "INT32 and FLOAT32", () -> alone.allGather(four, floats, 1, stream));
      assertFails(
          INVALID_ARGUMENT, "two different buffers", () -> alone.allGather(four, four, 1, stream));
      assertFails(
          INVALID_ARGUMENT,
          "reduction is null",
          () -> alone.allReduce(four, four, 1, null, stream));
      assertFails(
          INVALID_ARGUMENT,
          "but is null",
          () -> alone.reduce(four, null, 1, ReduceOp.SUM, 0, stream));
      assertFails(
          INVALID_ARGUMENT,
          "buffer is on stand-in GPU 1",
          () -> alone.broadcast(elsewhere, 1, 0, stream));
      assertFails(
          INVALID_ARGUMENT,
          "stream is on stand-in GPU 1",
          () -> alone.broadcast(four, 1, 0, otherStream));
      assertFails(
          INVALID_ARGUMENT, "no rank 2 among 2", () -> Communicator.join(new byte[128], 2, 2, gpu));
      assertFails(INVALID_ARGUMENT, "128 bytes", () -> Communicator.join(new byte[1], 1, 0, gpu));
      assertFails(INVALID_USAGE, "only inside a group", () -> alone.recv(four, 1, 0, stream));
      assertFails(
          INVALID_USAGE, "do not pair up", () -> alone.group(() -> alone.recv(four, 1, 0, stream)));
    }
  }

  @Test
  void refusesClosedHandles() {
    Buffer closed = gpu.allocate(DataType.INT32, 4);
    closed.close();
    assertFails(INVALID_USAGE, "buffer is closed", () -> alone.broadcast(closed, 1, 0, stream));
    stream.close();
    assertFails(INVALID_USAGE, "stream is closed", () -> alone.broadcast(four, 1, 0, stream));
    alone.close();
    assertFails(INVALID_USAGE, "communicator is closed", () -> alone.broadcast(four, 1, 0, stream));
  }

  @Test
  void whatNoBackEndCanDoIsNotSupportedUnlessTheCountIsZero() {
    try (Buffer shorts = gpu.allocate(DataType.INT16, 1);
        Buffer host = Device.host().allocate(DataType.INT32, 1)) {
      alone.broadcast(shorts, 0, 0, stream);
      assertFails(
          NOT_SUPPORTED, "NCCL lacks this type", () -> alone.broadcast(shorts, 1, 0, stream));
      assertFails(
          NOT_SUPPORTED, "NCCL needs device memory", () -> alone.broadcast(host, 1, 0, stream));
      assertFails(
          NOT_SUPPORTED,
          "no collective library",
          () -> Communicator.join(new byte[128], 1, 0, Device.host()));
    }
  }

  @Test
  void aGroupThatFailsStartsNothingAndLeavesTheCommunicatorUsable() {
    four.write(new int[] {1, 2, 3, 4});
    try (Buffer out = gpu.allocate(DataType.INT32, 4);
        Buffer half = gpu.allocate(DataType.FLOAT16, 1)) {
      assertFails(
          INVALID_ARGUMENT,
          "root 9",
          () ->
              alone.group(
                  () -> {
                    alone.allGather(four, out, 4, stream);
                    alone.broadcast(four, 1, 9, stream);
                  }));
      // The stand-in does not reduce 16-bit floats.
      assertFails(
          SYSTEM_ERROR,
          "ncclAllReduce failed: invalid argument (4)",
          () -> alone.group(() -> alone.allReduce(half, half, 1, ReduceOp.SUM, stream)));
      alone.group(() -> alone.allGather(four, out, 2, stream));

      assertThat(out.toInts()).containsExactly(1, 2, 0, 0);
    }
  }

  @Test
  void aLostPeerEndsTheWaitForTheStreamAndAbortWaitsForNobody() {
    Path file = StandIns.build("vendor", "LOSES_PEER");
    Platform losing = StandIns.platform(file);
    Device device = NativeDevice.gpus(losing).get(0);
    Communicator oneOfTwo = Communicator.join(NcclLibrary.of(losing).uniqueId(), 2, 0, device);
    try (DeviceStream own = device.newStream();
        Buffer buffer = device.allocate(DataType.INT32, 1)) {
      oneOfTwo.allReduce(buffer, buffer, 1, ReduceOp.SUM, own);

      assertFails(
          SYSTEM_ERROR, "remote error (6), in NCCL 2.30.7 (" + file + ")", own::synchronize);
      oneOfTwo.abort();
      assertFails(INVALID_USAGE, "is closed", () -> oneOfTwo.broadcast(buffer, 1, 0, own));
    }
  }

  @Test
  void theRuntimesErrorsKeepTheirText() {
    assertFails(
        SYSTEM_ERROR,
        "cudaMalloc failed: out of memory (2)",
        () -> gpu.allocate(DataType.INT64, 1 << 30));
  }
}
