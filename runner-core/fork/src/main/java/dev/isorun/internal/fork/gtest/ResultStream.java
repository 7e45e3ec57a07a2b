package dev.isorun.internal.fork.gtest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Receives {@code --gtest_stream_result_to} on loopback. It is the only word from a rank whose
 * {@code main} has removed GoogleTest's printer and report, as RCCL's does on all but rank 0.
 */
final class ResultStream implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int LONGEST_LINE = 16 * 1024;
  private static final int MOST_MESSAGES = 100;
  private static final Pattern PART =
      Pattern.compile("event=TestPartResult&file=(.*)&line=(-?\\d+)&message=(.*)", Pattern.DOTALL);

  /**
   * The stream has no field that tells a failure from a skip until its suite has ended, which a
   * rank that waits in its tear-down never reaches. These are the openings that the macros write.
   */
  private static final Pattern FAILED_ASSERTION =
      Pattern.compile(
          "Expected equality of|Expected: |Value of: |Failed(\n|$)|The difference between "
              + "|(Unknown )?C\\+\\+ exception|Death test: |Actual function call count"
              + "|\\s*Unexpected mock function call|Mock function called more times|.* evaluates to false");

  private final ServerSocketChannel server = ServerSocketChannel.open();
  private final Map<SocketChannel, ByteArrayOutputStream> lines = new HashMap<>();
  private final ByteBuffer buffer = ByteBuffer.allocate(4096);
  private final List<String> messages = new ArrayList<>();
  private boolean failed;
  private boolean notPassed;
  private boolean programStarted;
  private boolean programEnded;
  private boolean caseEnded;
  private boolean progressed;

  ResultStream() throws IOException {
    server.bind(new InetSocketAddress(HOST, 0)).configureBlocking(false);
  }

  String flag() {
    return "--gtest_stream_result_to=" + HOST + ":" + server.socket().getLocalPort();
  }

  /**
   * Takes what has arrived, and returns whether a case began or ended. A death test's child
   * connects too.
   */
  boolean follow() throws IOException {
    progressed = false;
    for (SocketChannel peer = server.accept(); peer != null; peer = server.accept()) {
      peer.configureBlocking(false);
      lines.put(peer, new ByteArrayOutputStream());
    }
    Iterator<Map.Entry<SocketChannel, ByteArrayOutputStream>> peers = lines.entrySet().iterator();
    while (peers.hasNext()) {
      Map.Entry<SocketChannel, ByteArrayOutputStream> peer = peers.next();
      if (!drain(peer.getKey(), peer.getValue())) {
        peer.getKey().close();
        peers.remove();
      }
    }
    return progressed;
  }

  /** Returns whether the connection is still open. The limit keeps the fork's clock running. */
  private boolean drain(SocketChannel peer, ByteArrayOutputStream line) {
    try {
      for (int reads = 0; reads < 4096; reads++) {
        int count = peer.read(buffer.clear());
        if (count <= 0) {
          return count == 0;
        }
        for (int i = 0; i < count; i++) {
          if (buffer.get(i) == '\n') {
            accept(line.toString(UTF_8));
            line.reset();
          } else if (line.size() < LONGEST_LINE) {
            line.write(buffer.get(i));
          }
        }
      }
      return true;
    } catch (IOException reset) {
      return false;
    }
  }

  private void accept(String event) {
    Matcher part = PART.matcher(event);
    if (part.matches()) {
      String text = decode(part.group(3));
      failed |= FAILED_ASSERTION.matcher(text).lookingAt();
      if (!text.startsWith("Succeeded") && messages.size() < MOST_MESSAGES) {
        messages.add((decode(part.group(1)) + ":" + part.group(2) + ": " + text).strip());
      }
    }
    programStarted |= event.startsWith("event=TestProgramStart");
    programEnded |= event.startsWith("event=TestProgramEnd");
    progressed |= event.startsWith("event=TestStart") || event.startsWith("event=TestEnd");
    caseEnded |= event.startsWith("event=TestEnd");
    notPassed |= event.startsWith("event=TestEnd&passed=0");
    failed |=
        event.startsWith("event=TestCaseEnd&passed=0")
            || event.startsWith("event=TestProgramEnd&passed=0");
  }

  /** GoogleTest leaves a plus as it is, and a line that was cut may end inside an escape. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  /** Whether an assertion has failed, as far as can be told yet. */
  boolean hasFailed() {
    return failed;
  }

  /** Whether GoogleTest started and ran no case, as when the global set-up skips. */
  boolean ranNoCase() {
    return programStarted && !caseEnded;
  }

  /**
   * Whether its case seems to have skipped, or the run has ended without it. A rank that then waits
   * in its {@code TearDown} has sent only a message that is no known failure.
   */
  boolean hasSkipped() {
    return !failed && (!messages.isEmpty() || (programEnded && !caseEnded));
  }

  /** Whether a case was skipped or failed. */
  boolean hasNotPassed() {
    return notPassed;
  }

  /** Those of failures and skips, each with its file and line. */
  List<String> messages() {
    return messages;
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (SocketChannel peer : lines.keySet()) {
      peer.close();
    }
  }
}
