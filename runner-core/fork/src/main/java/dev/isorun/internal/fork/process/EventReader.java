package dev.isorun.internal.fork.process;

import dev.isorun.internal.worker.protocol.Message;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows an event file while a worker appends to it. */
public final class EventReader implements AutoCloseable {
  private final File file;
  private final byte[] buffer = new byte[16 * 1024];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private @Nullable InputStream in;

  public EventReader(Path file) {
    this.file = file.toFile();
  }

  /** Hands over each line that was completed since the last call. */
  public void drain(Consumer<Message> consumer) throws IOException {
    if (in == null) {
      if (!file.exists()) {
        return;
      }
      in = new FileInputStream(file);
    }
    for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
      int from = 0;
      for (int i = 0; i < count; i++) {
        if (buffer[i] == '\n') {
          line.write(buffer, from, i - from);
          from = i + 1;
          String text = line.toString(StandardCharsets.ISO_8859_1);
          line.reset();
          consumer.accept(Message.decode(text));
        }
      }
      line.write(buffer, from, count - from);
    }
  }

  @Override
  public void close() throws IOException {
    if (in != null) {
      in.close();
    }
  }
}
