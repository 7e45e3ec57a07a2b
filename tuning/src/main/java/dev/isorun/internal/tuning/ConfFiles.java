package dev.isorun.internal.tuning;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The files from which RCCL takes the variables that the environment lacks. */
public final class ConfFiles {
  public static final String VARIABLE = "NCCL_CONF_FILE";

  private static final int MAX_BYTES = 4 << 20;

  private ConfFiles() {}

  /** The user's file and then the system's, whether or not they exist. */
  public static List<Path> locate(Map<String, String> env) {
    String named = env.getOrDefault(VARIABLE, "");
    Path system = Path.of("/etc/rccl.conf");
    try {
      return List.of(
          named.isEmpty() ? Path.of(System.getProperty("user.home"), ".rccl.conf") : Path.of(named),
          system);
    } catch (InvalidPathException e) {
      return List.of(system);
    }
  }

  /** The environment with the files' variables added. The first definition wins. */
  public static Map<String, String> load(Map<String, String> env, List<Path> files) {
    if (files.isEmpty()) {
      return env;
    }
    Map<String, String> merged = new HashMap<>(env);
    files.forEach(file -> read(file).forEach(merged::putIfAbsent));
    return Map.copyOf(merged);
  }

  /**
   * Like RCCL, trims nothing, a carriage return included, and passes over a file it cannot read.
   */
  public static Map<String, String> read(Path file) {
    Map<String, String> variables = new HashMap<>();
    try (InputStream in = Files.newInputStream(file)) {
      for (String line : new String(in.readNBytes(MAX_BYTES), StandardCharsets.UTF_8).split("\n")) {
        int equals = line.indexOf('=');
        if (equals > 0 && !line.startsWith("#")) {
          variables.putIfAbsent(line.substring(0, equals), line.substring(equals + 1));
        }
      }
      return variables;
    } catch (IOException e) {
      return Map.of();
    }
  }
}
