package dev.isorun.internal.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import org.apache.maven.execution.MavenSession;
import org.jspecify.annotations.Nullable;

/** Writes one section of the file that the runner's {@code Facts} reads. */
final class FactWriter {
  private final StringBuilder text = new StringBuilder();

  /** Adds nothing for a null value. */
  FactWriter add(String key, @Nullable Object value) {
    if (value != null) {
      text.append(key).append('\t').append(escape(value)).append('\n');
    }
    return this;
  }

  void addAll(String key, Iterable<?> values) {
    for (Object value : values) {
      add(key, value);
    }
  }

  void addPair(String key, Object name, Object value) {
    text.append(key).append('\t').append(escape(name));
    text.append('\t').append(escape(value)).append('\n');
  }

  void append(MavenSession session) {
    // Under -T several modules report at once.
    synchronized (FactWriter.class) {
      try {
        Files.write(
            Paths.get(ProbeOption.OUTPUT.in(session)),
            (text + "\n").getBytes(UTF_8),
            StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static String escape(Object value) {
    return value
        .toString()
        .replace("\\", "\\\\")
        .replace("\t", "\\t")
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }
}
