package dev.isorun.internal.fork.os;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One of isorun's C libraries. The jar has a copy for each processor that it was built for, all for
 * Linux with glibc.
 *
 * @param name as in {@code libisorun-NAME.so}
 * @param purpose what it does, for messages
 */
public record BundledLibrary(String name, String purpose) {
  /** From Java's name for a processor to the compiler's. */
  private static final Map<String, String> PROCESSORS =
      Map.of("amd64", "x86_64", "aarch64", "aarch64");

  /** Why it cannot be used on this machine. The text completes "because ...". */
  public Optional<String> objection() {
    return objection(
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        LinuxLimits.read(new File("/proc/self/maps")));
  }

  Optional<String> objection(String system, String processor, String memoryMap) {
    if (!system.equals("Linux") || !PROCESSORS.containsKey(processor)) {
      return Optional.of(purpose + " needs Linux on x86-64 or aarch64");
    }
    if (memoryMap.contains("/ld-musl-")) {
      return Optional.of(
          purpose
              + " needs glibc, and this system has musl; use an image such as Debian's or Ubuntu's");
    }
    return getClass().getResource(resource(processor)) == null
        ? Optional.of(
            "this isorun was built without a C compiler for %s; build it again with gcc"
                .formatted(PROCESSORS.get(processor)))
        : Optional.empty();
  }

  private String resource(String processor) {
    return "/META-INF/isorun/%s/libisorun-%s.so".formatted(PROCESSORS.get(processor), name);
  }

  /** Copies it out of the jar, to the first of these places that allows loading it. */
  public Path extract(List<Path> directories) throws IOException {
    String resource = resource(System.getProperty("os.arch"));
    for (Path directory : directories) {
      Path file = Files.createTempFile(directory, "libisorun-" + name, ".so");
      try (InputStream in = requireNonNull(getClass().getResourceAsStream(resource))) {
        Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING);
      }
      // The JVM takes what follows "=" for an agent's options.
      if (file.toFile().setExecutable(true)
          && Files.isExecutable(file)
          && !file.toString().contains("=")) {
        return file.toAbsolutePath();
      }
      Files.delete(file);
    }
    throw new IOException(
        "no library can be loaded from " + directories + ", which may be mounted noexec");
  }
}
