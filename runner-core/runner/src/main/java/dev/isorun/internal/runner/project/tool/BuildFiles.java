package dev.isorun.internal.runner.project.tool;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.support.Cache;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.Inherited;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Small look-ups that Maven and Gradle projects have in common. */
public final class BuildFiles {
  private BuildFiles() {}

  /** A file's text, or an empty string when it cannot be read. */
  public static String textOf(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /**
   * A tool's output with only the messages of its exceptions, as of a wrapper's failed download.
   */
  public static String withoutStackFrames(String output) {
    return output.replaceAll("(?m)^\t(at |\\.\\.\\. \\d+ more).*\\R?", "");
  }

  public static boolean holdsAny(Path directory, String... names) {
    return Stream.of(names).anyMatch(name -> directory.resolve(name).toFile().isFile());
  }

  /** The project's wrapper, else the program on the PATH, as a command. Empty with neither. */
  public static List<String> launcher(
      Path top, String wrapper, String program, String windowsSuffix) {
    OperatingSystem system = OperatingSystem.CURRENT;
    File script = top.resolve(system.script(wrapper, windowsSuffix)).toFile();
    if (script.isFile()) {
      return system.commandFor(script);
    }
    return ExternalCommand.find(system.script(program, windowsSuffix))
        .map(found -> List.of(found.toString()))
        .orElse(List.of());
  }

  /** Adds which isorun, launcher and JDK would build. */
  public static void identify(Digest digest, List<String> launcher) {
    digest.addStamp(Cache.ownJar().toPath().toAbsolutePath().normalize());
    for (String word : launcher) {
      digest.addStamp(Path.of(word));
    }
    String home = Inherited.get("JAVA_HOME");
    Path java =
        home.isEmpty()
            ? ExternalCommand.find("java").orElse(Path.of(""))
            : Path.of(home, "bin", OperatingSystem.CURRENT.program("java"));
    digest.addStamp(java);
  }

  /** A module's directory below the root, then {@code :execution} unless that is the default. */
  public static @Nullable String moduleName(Path root, BuildFacts tests, String defaultExecution) {
    String directory =
        root.relativize(FileTrees.real(tests.path("directory"))).toString().replace('\\', '/');
    String execution = tests.text("tests");
    String name = execution.equals(defaultExecution) ? directory : directory + ":" + execution;
    return name.isEmpty() ? null : name;
  }

  /** The JDK of a home directory or an executable; null when that is the user's default. */
  public static @Nullable Jdk jdk(Path directory, String java) {
    Path location = directory.resolve(java);
    if (!Files.exists(location)) {
      Path suffixed = directory.resolve(OperatingSystem.CURRENT.program(java));
      location = Files.exists(suffixed) ? suffixed : ExternalCommand.find(java).orElse(location);
    }
    Path own = Jdk.ofUser().home();
    if (location.equals(own) || location.equals(Jdk.ofUser().java())) {
      return null;
    }
    try {
      // Java 8 calls the JRE inside a JDK its home.
      boolean inner = location.endsWith("jre") && Files.exists(location.resolveSibling("bin"));
      return Jdk.at(inner ? location.resolve("..") : location);
    } catch (UsageException e) {
      throw new SetupException("the build names a JVM for its tests, but " + e.getMessage(), e);
    }
  }
}
