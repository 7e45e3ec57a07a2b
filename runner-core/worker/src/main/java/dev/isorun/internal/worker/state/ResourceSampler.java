package dev.isorun.internal.worker.state;

import dev.isorun.internal.worker.Message;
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

/** Notes the ports and files that the JVM holds, by looking every few milliseconds. */
public final class ResourceSampler implements Runnable {
  private static final long PAUSE_NANOS = 2_000_000;

  private final File answer;

  private ResourceSampler(File answer) {
    this.answer = answer;
  }

  /** Appends a {@link ProbeProtocol#HELD} for each, until the JVM ends. */
  public static void start(File answer) {
    Thread thread = new Thread(new ResourceSampler(answer), "isorun-sampler");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    try (OutputStream out = new FileOutputStream(answer)) {
      Set<String> known = new HashSet<>(held());
      while (true) {
        for (String name : held()) {
          if (known.add(name)) {
            out.write(new Message(ProbeProtocol.HELD).with("name", name).encode());
          }
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } catch (IOException | SecurityException e) {
      // The partner is then named without the resource.
    }
  }

  private static List<String> held() {
    List<String> names = new ArrayList<>();
    Map<Integer, String> open = Descriptors.open();
    Descriptors.bound(open).values().forEach(address -> names.add("socket:" + address));
    for (String target : open.values()) {
      if (target.startsWith("/") && !target.matches("/(proc|sys|dev)/.*|.*\\.(jar|class)")) {
        names.add("file:" + target.replace(" (deleted)", ""));
      }
    }
    return names;
  }
}
