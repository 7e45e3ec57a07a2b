package dev.isorun.internal.worker.protocol;

import dev.isorun.internal.worker.support.ProcessHandles;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The request file of one fork: a setup message, and the jobs that follow it. */
public final class WorkOrder {
  private final File directory;
  private final List<Message> messages;
  private final @Nullable Long clonePid;

  private WorkOrder(File directory, String name, @Nullable Long clonePid) throws IOException {
    this.directory = directory;
    this.clonePid = clonePid;
    this.messages = readMessages(new File(directory, name));
  }

  public static List<Message> readMessages(File file) throws IOException {
    List<Message> messages = new ArrayList<>();
    for (String line : new String(readFile(file), StandardCharsets.ISO_8859_1).split("\n")) {
      if (!line.isEmpty()) {
        messages.add(Message.decode(line));
      }
    }
    return messages;
  }

  public static WorkOrder read(File directory) throws IOException {
    return new WorkOrder(directory, Protocol.REQUEST_FILE, null);
  }

  public static WorkOrder readLater(File directory) throws IOException {
    return new WorkOrder(directory, Protocol.LATER_REQUEST_FILE, null);
  }

  public static WorkOrder readInClone(File directory, long pid) throws IOException {
    return new WorkOrder(directory, Protocol.REQUEST_FILE, pid);
  }

  /** Not through NIO, which loads the network library before a test can choose its IP stack. */
  public static byte[] readFile(File file) throws IOException {
    byte[] bytes = new byte[(int) file.length()];
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      in.readFully(bytes);
    }
    return bytes;
  }

  /** The first event of the fork. */
  public Message hello() {
    return new Message(Protocol.HELLO)
        .with("pid", clonePid == null ? ownPid() : clonePid)
        .with("clone", isInClone());
  }

  public boolean isInClone() {
    return clonePid != null;
  }

  /** Behind a wrapper, this is not the process that the parent started. */
  private static @Nullable String ownPid() {
    try {
      String name = new File("/proc/self").getCanonicalFile().getName();
      return name.equals("self") ? ProcessHandles.ownPid() : name;
    } catch (IOException e) {
      return null;
    }
  }

  public File directory() {
    return directory;
  }

  public Message setup() {
    return messages.get(0);
  }

  /** The first of the jobs, whose type says what kind of fork this is. */
  public Message job() {
    return messages.get(1);
  }

  public List<Message> jobs() {
    return messages.subList(1, messages.size());
  }

  /** The setup and the jobs. */
  public List<Message> messages() {
    return messages;
  }

  public void setSystemProperties() {
    for (Map.Entry<String, String> property : setup().pairs("property").entrySet()) {
      System.setProperty(property.getKey(), property.getValue());
    }
  }
}
