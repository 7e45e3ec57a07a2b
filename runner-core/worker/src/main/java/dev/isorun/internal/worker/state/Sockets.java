package dev.isorun.internal.worker.state;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ports that this JVM holds, whichever library has bound them. */
final class Sockets {
  private static final int SHUT_READ_AND_WRITE = 2;
  private static final int WAKE_UP_MS = 100;
  private static final int MOST_PLACEHOLDERS = 1000;

  /** Keeps the numbers of closed descriptors taken, since their Java objects may yet use them. */
  private static final List<InputStream> PLACEHOLDERS = new ArrayList<>();

  private Sockets() {}

  static List<Setting> list(Memory memory) {
    List<Setting> settings = new ArrayList<>();
    Map<Integer, String> open = Descriptors.open();
    Descriptors.bound(open)
        .forEach(
            (number, address) ->
                settings.add(
                    Setting.resource(
                        "socket:" + address,
                        "bound",
                        () -> Objects.equals(Descriptors.open().get(number), open.get(number)),
                        () -> close(number, open.get(number), memory))));
    return settings;
  }

  private static void close(int number, @Nullable String socket, Memory memory) {
    FileDescriptor descriptor = new FileDescriptor();
    memory.write(descriptor, "fd", number);
    try {
      // A thread that waits in accept would otherwise keep the socket alive.
      memory.call(Memory.jdkClass("sun.nio.ch.Net"), "shutdown", descriptor, SHUT_READ_AND_WRITE);
      // That thread needs a moment to wake up, and may then close the socket itself.
      Thread.sleep(WAKE_UP_MS);
      if (Objects.equals(Descriptors.open().get(number), socket)) {
        new FileInputStream(descriptor).close();
        while (!new File("/proc/self/fd/" + number).exists()
            && PLACEHOLDERS.size() < MOST_PLACEHOLDERS) {
          PLACEHOLDERS.add(new FileInputStream("/dev/null"));
        }
      }
    } catch (IOException e) {
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
