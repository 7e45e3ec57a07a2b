package dev.isorun.internal.runner.project.frameworks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells whether compiled tests mention JUnit 4 or TestNG, without loading them. */
final class FrameworkUse {
  private FrameworkUse() {}

  static boolean isUsed(FrameworkJar framework, List<Path> scan) {
    Pattern mention =
        Pattern.compile(
            framework == FrameworkJar.TESTNG
                ? "org/testng/annotations/"
                : "org/junit/(?:Test;|runner/RunWith;)|junit/framework/Test");
    for (Path root : scan) {
      try {
        if (Files.isDirectory(root)) {
          if (mentions(root, mention)) {
            return true;
          }
        } else {
          try (FileSystem jar = FileSystems.newFileSystem(root)) {
            if (mentions(jar.getPath("/"), mention)) {
              return true;
            }
          }
        }
      } catch (IOException | UncheckedIOException | ProviderNotFoundException e) {
        // In doubt the engine is added, so that no test is lost.
        return true;
      }
    }
    return false;
  }

  private static boolean mentions(Path root, Pattern mention) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        if (mention.matcher(Files.readString(file, StandardCharsets.ISO_8859_1)).find()) {
          return true;
        }
      }
    }
    return false;
  }
}
