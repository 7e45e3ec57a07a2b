package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Appends events to the fork's event file, unbuffered, so that they survive a crash. */
final class EventLog {
  private static final int MAX_TEXT = 64 * 1024;

  private final PrintStream out;
  private final PrintStream err;
  private final byte[] bareOutOfMemory = new Message(Protocol.OUT_OF_MEMORY).encode();
  private volatile File directory;
  private final long origin = System.nanoTime();
  private OutputStream file;
  private volatile OutputLength outLength;
  private volatile OutputLength errLength;

  EventLog(File directory, PrintStream out, PrintStream err) throws IOException {
    this.directory = directory;
    this.file = new FileOutputStream(fileOfFork(Protocol.EVENTS_FILE), true);
    this.outLength = OutputLength.ofStdout(directory);
    this.errLength = OutputLength.ofStderr(directory);
    this.out = out;
    this.err = err;
  }

  /** A file in the fork's directory, which changes when a shared set-up is cloned. */
  File fileOfFork(String name) {
    return new File(directory, name);
  }

  synchronized void close() throws IOException {
    file.close();
  }

  /** Goes on after {@link #close}, in the same directory or in that of a clone. */
  synchronized void reopen(File newDirectory) throws IOException {
    directory = newDirectory;
    outLength = OutputLength.ofStdout(newDirectory);
    errLength = OutputLength.ofStderr(newDirectory);
    file = new FileOutputStream(fileOfFork(Protocol.EVENTS_FILE), true);
  }

  /** Writes an event of the test's own thread, after all that the test has printed. */
  void emit(Message event) {
    out.flush();
    err.flush();
    emitWithoutFlush(event);
  }

  /** For other threads: a stuck test may hold the lock of {@code System.out}. */
  void emitWithoutFlush(Message event) {
    event.with("at", (System.nanoTime() - origin) / 1_000_000);
    write(event.with("out", outLength.get()).with("err", errLength.get()).encode());
  }

  /** Needs no heap, though it says more when there is some. */
  void emitOutOfMemory(Throwable error) {
    write(bareOutOfMemory);
    try {
      write(describe(new Message(Protocol.OUT_OF_MEMORY), error).encode());
    } catch (OutOfMemoryError again) {
      // The event without details has already been written.
    }
  }

  /** Waits until the logs have all that was printed. Returns whether they have. */
  boolean awaitLogs() {
    return outLength.awaitLogged() && errLength.awaitLogged();
  }

  private synchronized void write(byte[] line) {
    try {
      file.write(line);
    } catch (IOException e) {
      // Results that cannot be reported are worth nothing; the parent looks at the disk.
      System.err.println("isorun: cannot write events: " + e.getMessage());
      Runtime.getRuntime().halt(74);
    }
  }

  /** Adds a throwable's message and trace to an event. */
  static Message describe(Message event, Throwable thrown) {
    String message;
    String trace;
    try {
      StringWriter printed = new StringWriter();
      thrown.printStackTrace(new PrintWriter(printed));
      trace = printed.toString();
      message = thrown.getMessage();
      if (message == null || message.isEmpty() || !explainsItself(thrown)) {
        message = thrown.toString();
      }
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      message = thrown.getClass().getName() + " (printing it threw " + e.getClass().getName() + ")";
      trace = thrown.getClass().getName() + "\n" + frames(thrown.getStackTrace());
    }
    return event.with("message", shorten(message)).with("trace", shorten(trace));
  }

  private static boolean explainsItself(Throwable thrown) {
    String type = thrown.getClass().getName();
    return thrown instanceof AssertionError
        || type.endsWith(".TestAbortedException")
        || type.endsWith(".AssumptionViolatedException")
        || type.endsWith(".SkipException");
  }

  static String frames(StackTraceElement[] frames) {
    StringBuilder text = new StringBuilder();
    for (StackTraceElement frame : frames) {
      text.append("\tat ").append(frame).append('\n');
    }
    return text.toString();
  }

  static String shorten(String text) {
    int omitted = text.length() - 2 * MAX_TEXT;
    return omitted <= 0
        ? text
        : text.substring(0, MAX_TEXT)
            + ("\n[... " + omitted + " characters omitted ...]\n")
            + text.substring(text.length() - MAX_TEXT);
  }
}
