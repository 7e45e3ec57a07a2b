package dev.isorun.internal.fork.base;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** This machine's name. */
public final class HostName {
  private HostName() {}

  /** The name as {@code uname -n} gives it, without a DNS look-up where that can be avoided. */
  public static String local() throws IOException {
    Path linux = Path.of("/proc/sys/kernel/hostname");
    return Files.exists(linux)
        ? Files.readAllLines(linux).get(0)
        : InetAddress.getLocalHost().getHostName();
  }
}
