package dev.isorun.internal.fork.ranks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.model.LogSlice;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A rank's end of the bootstrap channel. The API that holds it may be of another release than the
 * {@link RankHub}, so any change to the bytes needs a new {@link #VERSION}.
 */
public final class RankChannel {
  /** The variable that names the file with the hub's token, port and addresses, one to a line. */
  public static final String FILE_VARIABLE = "ISORUN_BOOTSTRAP";

  static final int VERSION = 1;
  static final int MOST_BYTES = 16 << 20;
  static final int CONNECT_MS = 10_000;

  /** What a rank sends: the ordinal, a number, and bytes. */
  public enum Call {
    BARRIER("barrier"),
    BROADCAST("broadcast"),
    ALL_GATHER("allGather"),
    /** The number is the ordinal of a {@link Departure}, and the bytes are the message. */
    LEAVE("leave");

    final String label;

    Call(String label) {
      this.label = label;
    }
  }

  /** Why a rank's test ended early. */
  public enum Departure {
    FAILED,
    SKIPPED,
    /** It failed with an exception whose cause is its release, so the failure is not its own. */
    FAILED_BY_RELEASE
  }

  /** What it gets back: the ordinal, a count, and so many arrays of bytes. */
  public enum Answer {
    OK,
    RELEASED,
    REFUSED
  }

  /** Unless it is {@code OK}, the only value is the reason. */
  public record Reply(Answer answer, List<byte[]> values) {
    static Reply of(Answer answer, String reason) {
      return new Reply(answer, List.of(reason.getBytes(UTF_8)));
    }

    public String reason() {
      return new String(values.get(0), UTF_8);
    }
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final DataInputStream in;
  private final DataOutputStream out;

  public RankChannel(Path file, int rank) throws IOException {
    List<String> lines = Files.readAllLines(file);
    Socket socket = connect(lines.subList(2, lines.size()), Integer.parseInt(lines.get(1)));
    socket.setTcpNoDelay(true);
    this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    this.out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    out.write(HexFormat.of().parseHex(lines.get(0)));
    out.writeInt(VERSION);
    out.writeInt(rank);
    out.flush();
    Reply welcome = read();
    if (welcome.answer() != Answer.OK) {
      throw new IOException(welcome.reason());
    }
  }

  private static Socket connect(List<String> hosts, int port) throws IOException {
    IOException failure =
        new IOException(
            "cannot reach the runner on port " + port + " of " + String.join(" or ", hosts));
    for (String host : hosts) {
      Socket socket = new Socket(Proxy.NO_PROXY);
      try {
        socket.connect(new InetSocketAddress(host, port), CONNECT_MS);
        return socket;
      } catch (IOException e) {
        socket.close();
        failure.addSuppressed(e);
      }
    }
    throw failure;
  }

  /** Waits for the other ranks. The parent's clock bounds that. */
  public Reply call(Call call, int number, byte[] bytes) throws IOException {
    if (bytes.length > MOST_BYTES) {
      throw new IllegalArgumentException(
          call.label + " is for bootstrapping, and takes at most 16 MiB");
    }
    lock.lock();
    try {
      out.writeByte(call.ordinal());
      out.writeInt(number);
      writeBytes(out, bytes);
      out.flush();
      return read();
    } finally {
      lock.unlock();
    }
  }

  /** Has the others released now. If a thread is in a call, they are when this rank's test ends. */
  public void leave(Departure why, String message) throws IOException {
    if (lock.tryLock()) {
      try {
        call(
            Call.LEAVE,
            why.ordinal(),
            message.substring(0, Math.min(message.length(), LogSlice.KEPT_BYTES)).getBytes(UTF_8));
      } finally {
        lock.unlock();
      }
    }
  }

  private Reply read() throws IOException {
    Answer answer = Answer.values()[in.readUnsignedByte()];
    List<byte[]> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(readBytes(in));
    }
    return new Reply(answer, values);
  }

  static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MOST_BYTES) {
      throw new IOException("a message of " + length + " bytes");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
