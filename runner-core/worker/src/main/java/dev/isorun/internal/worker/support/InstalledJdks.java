package dev.isorun.internal.worker.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the JDKs on this machine. It runs on Java 8 and needs no other class, because the launch
 * script and a build on an old JDK use it to find one that is new enough for isorun.jar.
 */
public final class InstalledJdks {
  private static final int OLDEST_FOR_RUNNER = 17;
  private static final Pattern VERSION =
      Pattern.compile("(?m)(?:^JAVA_VERSION=| version )\"(\\d[^\"]*)\"");

  private static final String JAVA = File.separatorChar == '\\' ? "java.exe" : "java";

  private InstalledJdks() {}

  /** Prints {@link #javaForRunner}, for the launch script. */
  public static void main(String[] args) {
    try {
      System.out.println(javaForRunner());
    } catch (IOException e) {
      System.err.println("error: " + e.getMessage());
      System.exit(1);
    }
  }

  /** The {@code java} for isorun.jar: this JVM's own if that is new enough. */
  public static File javaForRunner() throws IOException {
    return javaForRunner(candidates());
  }

  static File javaForRunner(List<File> homes) throws IOException {
    for (File home : homes) {
      try {
        if (featureOf(versionOf(home)) >= OLDEST_FOR_RUNNER) {
          return new File(home, "bin/" + JAVA);
        }
      } catch (IOException noJdk) {
        // Another may do.
      }
    }
    throw new IOException(
        "isorun itself needs JDK 17 or later, and this is "
            + System.getProperty("java.version")
            + ": install one, and set ISORUN_JAVA_HOME to it. The build and the tests stay on theirs");
  }

  /** The directories that may hold a JDK, in order of preference. The first is this JVM's. */
  public static List<File> candidates() {
    Map<String, String> variables = System.getenv();
    String user = System.getProperty("user.home");
    List<File> homes = new ArrayList<>();
    homes.add(new File(System.getProperty("java.home")));
    String named = variables.getOrDefault("ISORUN_JAVA_HOME", "");
    if (!named.isEmpty()) {
      homes.add(new File(named));
    }
    for (String directory : variables.getOrDefault("PATH", "").split(File.pathSeparator)) {
      try {
        homes.add(Paths.get(directory, JAVA).toRealPath().resolve("../..").normalize().toFile());
      } catch (IOException | InvalidPathException e) {
        // This directory has no java.
      }
    }
    Stream.of(
            "/usr/lib/jvm",
            "/usr/java",
            "/opt/java",
            "/Library/Java/JavaVirtualMachines",
            user + "/Library/Java/JavaVirtualMachines",
            user + "/.sdkman/candidates/java",
            user + "/.jdks",
            user + "/.gradle/jdks")
        .flatMap(parent -> within(new File(parent)))
        .forEach(home -> homes.addAll(Arrays.asList(home, new File(home, "Contents/Home"))));
    // Homebrew's, on Apple's processors and on Intel's.
    Stream.of("/opt/homebrew/opt", "/usr/local/opt")
        .flatMap(parent -> within(new File(parent)))
        .filter(formula -> formula.getName().startsWith("openjdk"))
        .forEach(formula -> homes.add(new File(formula, "libexec/openjdk.jdk/Contents/Home")));
    // On Windows, each vendor has a directory of its own.
    within(new File(Objects.toString(System.getenv("ProgramFiles"), "")))
        .flatMap(InstalledJdks::within)
        .filter(home -> new File(home, "bin/" + JAVA).isFile())
        .forEach(homes::add);
    // GitHub's runners keep them by vendor, version and processor.
    within(new File(variables.getOrDefault("RUNNER_TOOL_CACHE", "")))
        .filter(tool -> tool.getName().startsWith("Java_"))
        .flatMap(InstalledJdks::within)
        .flatMap(InstalledJdks::within)
        .forEach(homes::add);
    return homes;
  }

  private static Stream<File> within(File directory) {
    File[] files = directory.listFiles();
    return files == null ? Stream.empty() : Arrays.stream(files).sorted();
  }

  /** The major version: 8 for {@code 1.8.0_402}, and 17 for {@code 17.0.1}. */
  public static int featureOf(String version) {
    return Integer.parseInt(version.replaceFirst("^1\\.", "").split("\\D")[0]);
  }

  /** From the JDK's release file. One that has none, as conda's, is asked. */
  public static String versionOf(File home) throws IOException {
    File release = new File(home, "release");
    Matcher version =
        VERSION.matcher(
            release.isFile() ? new String(Files.readAllBytes(release.toPath()), UTF_8) : "");
    if (version.find()) {
      return version.group(1);
    }
    String java = new File(home, "bin/" + JAVA).getPath();
    String output = askVersion(java);
    if (!version.reset(output).find()) {
      throw new IOException(java + " -version gave no version:\n" + output);
    }
    return version.group(1);
  }

  private static String askVersion(String java) throws IOException {
    Process process = new ProcessBuilder(java, "-version").redirectErrorStream(true).start();
    try {
      process.waitFor(60, TimeUnit.SECONDS);
      byte[] output = new byte[process.getInputStream().available()];
      return new String(output, 0, process.getInputStream().read(output), UTF_8);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for " + java + " was interrupted");
    } finally {
      process.destroyForcibly();
    }
  }
}
