package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.transport.Buffer;
import dev.isorun.transport.Communicator;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.DeviceStream;
import dev.isorun.transport.ReduceOp;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Runs every operation on one rank of any communicator, and checks the results. */
public final class Collectives {
  private final Communicator all;
  private final Device memory;
  private final DeviceStream stream;
  private final int rank;
  private final int size;

  public Collectives(Communicator all, Device memory, DeviceStream stream) {
    this.all = all;
    this.memory = memory;
    this.stream = stream;
    rank = all.rank();
    size = all.size();
  }

  /** Rank r contributes (r + 1) x (i + 1) at index i. */
  public void reductions(DataType type, int count) {
    for (ReduceOp op : ReduceOp.values()) {
      int root = op.ordinal() % size;
      try (Buffer in = contribution(type, count * size);
          Buffer out = memory.allocate(type, count);
          Buffer inPlace = contribution(type, count)) {
        all.allReduce(in, out, count, op, stream);
        expect(out, count, i -> reduced(op, type, i));
        all.reduceScatter(in, out, count, op, stream);
        expect(out, count, i -> reduced(op, type, rank * count + i));
        all.reduce(in, rank == root ? out : null, count, op, root, stream);
        expect(out, rank == root ? count : 0, i -> reduced(op, type, i));
        all.reduce(inPlace, inPlace, count, op, root, stream);
        expect(inPlace, count, i -> rank == root ? reduced(op, type, i) : (rank + 1) * (i + 1));
        all.allReduce(in, in, count, op, stream);
        expect(in, count + 1, i -> i < count ? reduced(op, type, i) : (rank + 1) * (i + 1));
      }
    }
  }

  public void movements(DataType type, int count) {
    int previous = (rank + size - 1) % size;
    try (Buffer in = contribution(type, count);
        Buffer out = memory.allocate(type, (long) count * size)) {
      all.allGather(in, out, count, stream);
      expect(out, count * size, i -> (i / count + 1) * (i % count + 1));
      // Receives first, which would block every rank outside a group.
      all.group(
          () -> {
            all.recv(out, count, previous, stream);
            all.group(() -> all.send(in, count, (rank + 1) % size, stream));
          });
      expect(out, count, i -> (previous + 1) * (i + 1));
      if (rank == 1) {
        all.send(in, count, 0, stream);
      } else if (rank == 0) {
        all.recv(out, count, 1, stream);
        expect(out, count, i -> 2 * (i + 1));
      }
      all.group(() -> all.broadcast(in, count, size - 1, stream));
      expect(in, count, i -> size * (i + 1));
    }
  }

  private double reduced(ReduceOp op, DataType type, int index) {
    var values = IntStream.rangeClosed(1, size).mapToDouble(r -> r * (index + 1.0));
    return switch (op) {
      case SUM -> values.sum();
      case PROD -> values.reduce(1, (a, b) -> a * b);
      case MAX -> values.max().orElseThrow();
      case MIN -> values.min().orElseThrow();
      case AVG -> values.average().orElseThrow();
    };
  }

  private Buffer contribution(DataType type, int count) {
    Buffer buffer = memory.allocate(type, count);
    buffer.write(encode(type, count, i -> (rank + 1) * (i + 1)));
    return buffer;
  }

  private void expect(Buffer buffer, int count, IntToDoubleFunction values) {
    stream.synchronize();
    byte[] expected = encode(buffer.type(), count, values);
    assertThat(Arrays.mismatch(Arrays.copyOf(buffer.toBytes(), expected.length), expected))
        .as("first wrong byte of %s on rank %d", buffer.type(), rank)
        .isEqualTo(-1);
  }

  private static byte[] encode(DataType type, int count, IntToDoubleFunction values) {
    ByteBuffer bytes = ByteBuffer.allocate(count * type.bytes()).order(ByteOrder.nativeOrder());
    for (int i = 0; i < count; i++) {
      double value = values.applyAsDouble(i);
      switch (type) {
        case FLOAT32 -> bytes.putFloat((float) value);
        case FLOAT64 -> bytes.putDouble(value);
        case INT64, UINT64 -> bytes.putLong((long) value);
        case INT32, UINT32 -> bytes.putInt((int) value);
        case INT8, UINT8 -> bytes.put((byte) value);
        default -> bytes.putShort((short) value);
      }
    }
    return bytes.array();
  }
}
