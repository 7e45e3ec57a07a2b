package dev.isorun.internal.fork.jvm;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.os.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Java installation that forks can run on.
 *
 * @param feature the major version: 8, 17, 25
 * @param version the full version, as its {@code release} file or {@code java -version} gives it
 */
public record Jdk(Path home, int feature, String version) {
  private static final Pattern VERSION =
      Pattern.compile("(?m)(?:^JAVA_VERSION=| version )\"((?:1\\.)?(\\d+)[^\"]*)\"");
  private static final String JAVA = OperatingSystem.CURRENT.program("java");

  /** The JDK that runs this code. */
  public static Jdk current() {
    return new Jdk(
        Path.of(System.getProperty("java.home")),
        Runtime.version().feature(),
        System.getProperty("java.version"));
  }

  /**
   * The JDK that the user's shell selects. It runs isorun too, unless it is too old for that and
   * the launch script has found another.
   */
  public static Jdk ofUser() {
    return OfUser.JDK;
  }

  private static final class OfUser {
    static final Jdk JDK =
        Optional.ofNullable(System.getProperty("isorun.userJava"))
            .map(Path::of)
            .map(Jdk::at)
            .orElseGet(Jdk::current);
  }

  /** The JDK with this home directory or {@code java} executable. */
  public static Jdk at(Path location) {
    try {
      Path real = location.toRealPath();
      Path home = Files.isDirectory(real) ? real : real.resolve("../..").normalize();
      if (Files.isExecutable(home.resolve("bin").resolve(JAVA))) {
        return describe(home);
      }
    } catch (IOException e) {
      // Reported below, like any other place that holds no JDK.
    }
    throw new UsageException(location + " is not a JDK: name the directory that holds bin/" + JAVA);
  }

  private static Jdk describe(Path home) throws IOException {
    Path release = home.resolve("release");
    Matcher found = VERSION.matcher(Files.exists(release) ? Files.readString(release) : "");
    if (!found.find()) {
      List<String> command = List.of(home.resolve("bin").resolve(JAVA).toString(), "-version");
      String output = ExternalCommand.run(command, home, Map.of(), Duration.ofSeconds(60)).output();
      found = VERSION.matcher(output);
      if (!found.find()) {
        throw new SetupException(ShellWords.join(command) + " gave no version:\n" + output);
      }
    }
    return new Jdk(home, Integer.parseInt(found.group(2)), found.group(1));
  }

  /** False for OpenJ9, the one other JVM in common use. */
  public boolean isHotSpot() {
    return !Files.exists(home.resolve("lib/default"))
        && !Files.exists(home.resolve("jre/lib/amd64/default"));
  }

  public Path java() {
    return home.resolve("bin").resolve(JAVA);
  }
}
