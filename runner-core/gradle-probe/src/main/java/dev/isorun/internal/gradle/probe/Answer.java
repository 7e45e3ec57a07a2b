package dev.isorun.internal.gradle.probe;

import dev.isorun.internal.gradle.task.Internals;
import dev.isorun.internal.worker.protocol.Message;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** The file in which the runner reads what the probe has found. */
final class Answer {
  /** A literal, which is one object even if each build of a composite loads this class anew. */
  private static final Object LOCK = "isorun.facts";

  private Answer() {}

  static void write(String key, Object value) {
    write(facts -> facts.with(key, value));
  }

  /** Appends one section. */
  static void write(Consumer<Message> fill) {
    Message facts = new Message("facts");
    explainingInternals(() -> fill.accept(facts));
    write(facts);
  }

  static void write(Message facts) {
    synchronized (LOCK) {
      try (OutputStream out = new FileOutputStream(System.getenv("ISORUN_PROBE_OUTPUT"), true)) {
        out.write(facts.encode());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** If the work fails because the probe does not fit this Gradle, tells the runner so. */
  static void explainingInternals(Runnable work) {
    try {
      work.run();
    } catch (LinkageError e) {
      write("otherInternals", Internals.differ(e));
      throw e;
    }
  }
}
