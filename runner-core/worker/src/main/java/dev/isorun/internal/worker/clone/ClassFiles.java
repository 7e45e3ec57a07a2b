package dev.isorun.internal.worker.clone;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/** Finds and reads class files, without loading them. */
public final class ClassFiles {
  private ClassFiles() {}

  /** Null if the class path has no such class. */
  public static @Nullable URL find(String className) {
    return ClassLoader.getSystemResource(className.replace('.', '/') + ".class");
  }

  public static boolean exists(String className) {
    return find(className) != null;
  }

  /** Whether SLF4J would find one. */
  public static boolean hasLoggingBackEnd() {
    return exists("org.slf4j.impl.StaticLoggerBinder")
        || ClassLoader.getSystemResource("META-INF/services/org.slf4j.spi.SLF4JServiceProvider")
            != null;
  }

  /** Java 8 has no {@code readAllBytes} for a stream. */
  public static byte[] read(URL file) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = file.openStream()) {
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
      }
    }
    return bytes.toByteArray();
  }
}
