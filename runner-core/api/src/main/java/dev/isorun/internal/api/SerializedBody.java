package dev.isorun.internal.api;

import dev.isorun.api.TestConfig;
import java.io.IOException;
import java.io.NotSerializableException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Carries the body of a config to its fork, and is the main class there. */
public final class SerializedBody {
  /** The system property that names the file with the body. */
  static final String FILE = "isorun.body";

  private SerializedBody() {}

  /**
   * @throws IllegalArgumentException if the body holds something that cannot be serialized
   */
  public static byte[] of(ConfigParts config) {
    try {
      return Wire.encode(config.body());
    } catch (IOException e) {
      String cause =
          e instanceof NotSerializableException ? "it uses a " + e.getMessage() : e.toString();
      throw new IllegalArgumentException(
          "the body of '%s' cannot be serialized for its JVM: %s. Make that inside the body, or return the config from a @TestConfigs method"
              .formatted(config.name(), cause),
          e);
    }
  }

  public static void main(String[] args) throws Throwable {
    ConfigParts.run(
        (TestConfig.Body) Wire.decode(Files.readAllBytes(Path.of(System.getProperty(FILE)))));
  }
}
