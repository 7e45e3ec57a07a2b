package dev.isorun.internal.worker.state;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What this process has open, as Linux shows it in /proc. Elsewhere it finds nothing. */
final class Descriptors {
  private static final String LISTENING = "0A";
  private static final Pattern SPACES = Pattern.compile(" +");

  private Descriptors() {}

  /** What each file descriptor refers to: a path, or {@code socket:[INODE]}. */
  static Map<Integer, String> open() {
    Map<Integer, String> open = new TreeMap<>();
    String[] numbers = new File("/proc/self/fd").list();
    for (String number : numbers == null ? new String[0] : numbers) {
      try {
        open.put(
            Integer.valueOf(number),
            Files.readSymbolicLink(Paths.get("/proc/self/fd", number)).toString());
      } catch (IOException closedMeanwhile) {
        // The descriptor of the listing itself is one.
      }
    }
    return open;
  }

  /** The address of each listening TCP socket and bound UDP socket among them. */
  static Map<Integer, String> bound(Map<Integer, String> open) {
    Map<Integer, String> bound = new TreeMap<>();
    if (open.values().stream().anyMatch(target -> target.startsWith("socket:"))) {
      Map<String, String> addresses = new HashMap<>();
      for (String table : Arrays.asList("tcp", "tcp6", "udp", "udp6")) {
        readTable(table, addresses);
      }
      open.forEach(
          (number, target) -> bound.compute(number, (same, none) -> addresses.get(target)));
    }
    return bound;
  }

  /**
   * A TCP table begins with the listening sockets. The connections after them are left unread: a
   * busy machine has so many that a port is often released before they are through.
   */
  private static void readTable(String table, Map<String, String> addresses) {
    try (BufferedReader rows = Files.newBufferedReader(Paths.get("/proc/self/net", table))) {
      rows.readLine(); // The headings.
      for (String row = rows.readLine(); row != null; row = rows.readLine()) {
        String[] columns = SPACES.split(row.trim(), -1);
        if (table.startsWith("tcp") && !columns[3].equals(LISTENING)) {
          return;
        }
        addresses.put("socket:[" + columns[9] + "]", address(columns[1]));
      }
    } catch (IOException noSuchTable) {
      // The kernel was built without this protocol.
    }
  }

  /** The kernel writes an address in hexadecimal, as 32-bit words in the machine's byte order. */
  private static String address(String column) throws IOException {
    int colon = column.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < colon; at += 8) {
      bytes.putInt(Integer.parseUnsignedInt(column.substring(at, at + 8), 16));
    }
    InetAddress host = InetAddress.getByAddress(bytes.array());
    String name = host.isAnyLocalAddress() ? "*" : host.getHostAddress();
    return (name.contains(":") ? "[" + name + "]" : name)
        + ":"
        + Integer.parseInt(column.substring(colon + 1), 16);
  }
}
