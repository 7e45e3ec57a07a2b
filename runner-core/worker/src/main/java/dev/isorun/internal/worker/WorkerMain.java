package dev.isorun.internal.worker;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.io.UnsupportedEncodingException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The main class of every fork. Its one argument is the fork's directory. */
public final class WorkerMain {
  /** Released when the heap is full, to report with. Large enough to be a G1 region of its own. */
  @SuppressWarnings("UnusedVariable")
  private static byte @Nullable [] reserve;

  private WorkerMain() {}

  public static void main(String[] args) throws Throwable {
    File directory = new File(args[0]);
    List<Message> request = read(new File(directory, Protocol.REQUEST_FILE));
    Message setup = request.get(0);
    Message job = request.get(1);
    List<String> searchOrder = setup.all("searchOrder");
    if (!searchOrder.isEmpty()) {
      SearchOrder.restore(searchOrder);
    }
    boolean program = job.type().equals(Protocol.MAIN);
    if (!program) {
      System.setOut(new Unclosable(FileDescriptor.out));
      System.setErr(new Unclosable(FileDescriptor.err));
    }
    EventLog events = new EventLog(directory, System.out, System.err);
    events.emit(new Message(Protocol.HELLO).with("pid", pid()));
    for (Map.Entry<String, String> property : setup.pairs("property").entrySet()) {
      System.setProperty(property.getKey(), property.getValue());
    }
    Watchdog watchdog = new Watchdog(directory, setup.find("lifeline"), events);
    watchdog.start();
    if (program) {
      runMain(job, events);
      return;
    }
    WorkerExit ending = new WorkerExit(events);
    reserve = new byte[600 * 1024];
    try {
      if (job.type().equals(Protocol.DISCOVER)) {
        new Discovery(setup, job, events).run();
      } else if (job.type().equals(Protocol.CALL)) {
        MainAsTest.run(job, events, ending);
      } else if (job.type().equals(Protocol.ORDERED)) {
        ExactOrder.run(
            request, new TestListener(directory, setup, events, watchdog, ending), events);
      } else {
        TestListener listener = new TestListener(directory, setup, events, watchdog, ending);
        Execution.run(setup, request.subList(1, request.size()), listener, events);
      }
      ending.finish(false);
    } catch (OutOfMemoryError e) {
      reserve = null;
      events.emitOutOfMemory(e);
      ending.abandon();
    } catch (Throwable e) {
      events.emit(EventLog.describe(new Message(Protocol.BROKEN), e));
      ending.finish(false);
    }
  }

  private static void runMain(Message job, EventLog events) throws Throwable {
    Method main = Class.forName(job.get("class")).getMethod("main", String[].class);
    main.setAccessible(true);
    try {
      main.invoke(null, (Object) job.all("arg").toArray(new String[0]));
    } catch (InvocationTargetException e) {
      events.emit(EventLog.describe(new Message(Protocol.THROWN), e.getTargetException()));
      throw e.getCause();
    }
  }

  private static List<Message> read(File file) throws IOException {
    byte[] bytes = new byte[(int) file.length()];
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      in.readFully(bytes);
    }
    List<Message> messages = new ArrayList<>();
    for (String line : new String(bytes, StandardCharsets.ISO_8859_1).split("\n")) {
      messages.add(Message.decode(line));
    }
    return messages;
  }

  /** Behind a wrapper, this is not the process that the parent started. */
  private static @Nullable String pid() {
    try {
      String name = new File("/proc/self").getCanonicalFile().getName();
      return name.equals("self") ? null : name;
    } catch (IOException e) {
      return null;
    }
  }

  /** A standard stream in UTF-8, which one test cannot close for the next. */
  private static final class Unclosable extends PrintStream {
    Unclosable(FileDescriptor descriptor) throws UnsupportedEncodingException {
      super(new BufferedOutputStream(new FileOutputStream(descriptor)), true, "UTF-8");
    }

    @Override
    public void close() {
      flush();
    }
  }
}
