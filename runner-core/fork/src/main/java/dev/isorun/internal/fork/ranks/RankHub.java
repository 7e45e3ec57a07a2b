package dev.isorun.internal.fork.ranks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.fork.base.PrivateFiles;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The parent's end of the bootstrap channel. It hears only peers that hold its random token. */
final class RankHub implements AutoCloseable {
  private static final int TOKEN_BYTES = 32;

  private final Rendezvous rendezvous;
  private final int size;
  private final Path file;
  private final ServerSocket server;
  private final byte[] token = new byte[TOKEN_BYTES];
  private final Map<Socket, Thread> peers = new ConcurrentHashMap<>();

  /**
   * Listens, and writes to {@code file} how to reach it.
   *
   * @param remote whether other hosts have to; else it listens on loopback alone
   */
  RankHub(Rendezvous rendezvous, int size, boolean remote, Path file) throws IOException {
    this.rendezvous = rendezvous;
    this.size = size;
    this.file = file;
    new SecureRandom().nextBytes(token);
    this.server = new ServerSocket(0, size + 50, remote ? null : InetAddress.getLoopbackAddress());
    try {
      List<String> lines =
          new ArrayList<>(
              List.of(HexFormat.of().formatHex(token), Integer.toString(server.getLocalPort())));
      lines.addAll(remote ? addresses() : List.of(server.getInetAddress().getHostAddress()));
      PrivateFiles.write(file, String.join("\n", lines).getBytes(UTF_8));
    } catch (IOException e) {
      server.close();
      throw e;
    }
    daemon(this::accept).start();
  }

  private static List<String> addresses() throws IOException {
    Stream<String> numeric =
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
            .map(address -> address.getHostAddress().replaceFirst("%.*", ""));
    return Stream.concat(Stream.of(OperatingSystem.CURRENT.hostName()), numeric).toList();
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "isorun-hub");
    thread.setDaemon(true);
    return thread;
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = server.accept();
        Thread thread = daemon(() -> serve(socket));
        peers.put(socket, thread);
        thread.start();
      }
    } catch (IOException e) {
      // It has been closed.
    }
  }

  private void serve(Socket socket) {
    int rank = -1;
    try (socket) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(RankChannel.CONNECT_MS);
      DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
      if (!MessageDigest.isEqual(token, in.readNBytes(TOKEN_BYTES))) {
        return;
      }
      int version = in.readInt();
      int claimed = in.readInt();
      if (version != RankChannel.VERSION || claimed < 0 || claimed >= size) {
        send(
            out,
            RankChannel.Reply.of(
                RankChannel.Answer.REFUSED,
                "this isorun and this isorun-api do not fit: use one release of both"));
        return;
      }
      rank = claimed;
      socket.setSoTimeout(0);
      RankChannel.Reply reply = RankChannel.Reply.of(RankChannel.Answer.OK, "");
      while (true) {
        send(out, reply);
        reply =
            answer(
                rank,
                RankChannel.Call.values()[in.readUnsignedByte()],
                in.readInt(),
                RankChannel.readBytes(in));
      }
    } catch (IOException | InterruptedException e) {
      if (rank >= 0) {
        rendezvous.disconnected(rank);
      }
    } finally {
      peers.remove(socket);
    }
  }

  private RankChannel.Reply answer(int rank, RankChannel.Call call, int number, byte[] bytes)
      throws InterruptedException {
    if (call != RankChannel.Call.LEAVE) {
      return rendezvous.meet(rank, call, number, bytes);
    }
    if (number == RankChannel.Departure.FAILED_BY_RELEASE.ordinal()) {
      rendezvous.failedByRelease(rank);
    } else {
      boolean skipped = number == RankChannel.Departure.SKIPPED.ordinal();
      rendezvous.left(
          rank,
          Verdict.of(
              skipped ? Verdict.Kind.SKIPPED : Verdict.Kind.FAILED, new String(bytes, UTF_8)));
    }
    return RankChannel.Reply.of(RankChannel.Answer.OK, "");
  }

  private static void send(DataOutputStream out, RankChannel.Reply reply) throws IOException {
    out.writeByte(reply.answer().ordinal());
    out.writeInt(reply.values().size());
    for (byte[] value : reply.values()) {
      RankChannel.writeBytes(out, value);
    }
    out.flush();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Map.Entry<Socket, Thread> peer : peers.entrySet()) {
      peer.getValue().interrupt();
      peer.getKey().close();
    }
    Files.deleteIfExists(file);
  }
}
