package dev.isorun.internal.transport.device;

import static dev.isorun.transport.TransportException.Status.INVALID_ARGUMENT;
import static dev.isorun.transport.TransportException.Status.INVALID_USAGE;
import static dev.isorun.transport.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.transport.Buffer;
import dev.isorun.transport.DataType;
import dev.isorun.transport.Device;
import dev.isorun.transport.testing.StandIns;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {true, false})
class BufferTest {
  @Parameter boolean onHost;

  @Test
  void startsZeroedAndCopiesEachTypeBothWays() {
    try (Buffer ints = allocate(DataType.UINT32);
        Buffer longs = allocate(DataType.INT64);
        Buffer floats = allocate(DataType.FLOAT32);
        Buffer doubles = allocate(DataType.FLOAT64)) {
      ints.fill((byte) -1);
      ints.write(new int[] {7});
      longs.write(new long[] {1L << 40});
      floats.write(new float[] {0.5f, 2});
      doubles.write(new double[] {0.1});

      assertThat(ints.toInts()).containsExactly(7, -1);
      assertThat(longs.toLongs()).containsExactly(1L << 40, 0);
      assertThat(floats.toFloats()).containsExactly(0.5f, 2);
      assertThat(doubles.toDoubles()).containsExactly(0.1, 0);
    }
  }

  @Test
  void refusesWhatWouldTouchOtherMemory() {
    Buffer buffer = allocate(DataType.INT32);

    assertFails(
        INVALID_ARGUMENT, "12 bytes do not fit a buffer of 8", () -> buffer.write(new int[3]));
    assertFails(INVALID_ARGUMENT, "holds INT32, not INT64", buffer::toLongs);
    assertFails(
        INVALID_ARGUMENT,
        "cannot allocate",
        () -> device().allocate(DataType.INT64, Long.MAX_VALUE / 4));
    assertFails(INVALID_ARGUMENT, "cannot allocate", () -> device().allocate(DataType.INT64, -1));
    buffer.close();
    buffer.close();
    assertFails(INVALID_USAGE, "closed", buffer::toBytes);
  }

  private Buffer allocate(DataType type) {
    return device().allocate(type, 2);
  }

  private Device device() {
    return onHost
        ? Device.host()
        : NativeDevice.gpus(StandIns.platform(StandIns.build("vendor"))).get(1);
  }
}
