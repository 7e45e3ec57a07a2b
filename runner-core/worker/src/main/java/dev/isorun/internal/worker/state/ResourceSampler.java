package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Notes the ports and files that the JVM holds, by looking every few milliseconds. */
public final class ResourceSampler implements Runnable {
  private static final long PAUSE_NANOS = 2_000_000;
  private static final Pattern IGNORED = Pattern.compile("/(proc|sys|dev)/.*|.*\\.(jar|class)");

  private final File answer;

  /** Filled by the thread that goes on to run the tests, so that nothing of theirs is in it yet. */
  private final Set<String> known = new HashSet<>();

  private ResourceSampler(File answer) {
    this.answer = answer;
    held().forEach(resource -> known.add(resource.toString()));
  }

  /** Appends a {@link ProbeProtocol#HELD} for each one taken from now on, until the JVM ends. */
  public static void start(File answer) {
    Thread thread = new Thread(new ResourceSampler(answer), "isorun-sampler");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    try (OutputStream out = new FileOutputStream(answer)) {
      while (true) {
        for (Message resource : held()) {
          if (known.add(resource.toString())) {
            out.write(resource.encode());
          }
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } catch (IOException | SecurityException e) {
      // The partner is then named without the resource.
    }
  }

  private static List<Message> held() {
    List<Message> resources = new ArrayList<>();
    Map<Integer, String> open = Descriptors.open();
    open.forEach(
        (number, target) -> {
          if (target.startsWith("/") && !IGNORED.matcher(target).matches()) {
            String name = "file:" + target.replace(" (deleted)", "");
            resources.add(resource(name, Descriptors.writesTo(number, target)));
          }
        });
    // Last, because a file may be closed in the time that the socket tables take to read.
    Descriptors.bound(open)
        .values()
        .forEach(address -> resources.add(resource("socket:" + address, true)));
    return resources;
  }

  private static Message resource(String name, boolean changes) {
    return new Message(ProbeProtocol.HELD).with("name", name).with("changes", changes);
  }
}
