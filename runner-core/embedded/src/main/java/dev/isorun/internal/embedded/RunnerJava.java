package dev.isorun.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds a JDK that is new enough for isorun.jar. The build and the tests may be on an older one.
 */
final class RunnerJava {
  private static final int LEAST = 17;

  private RunnerJava() {}

  /** The {@code java} of the first of these homes that is new enough. */
  static File in(List<File> homes) throws IOException {
    for (File home : homes) {
      if (featureOf(home) >= LEAST) {
        return new File(home, "bin/java");
      }
    }
    throw new IOException(
        "isorun itself needs JDK 17 or later, and the build runs on "
            + System.getProperty("java.version")
            + ": install one, and set ISORUN_JAVA_HOME to it. The build and the tests stay on theirs");
  }

  /** The places that {@code bin/isorun} looks in, with the build's own JDK first. */
  static List<File> candidates(Map<String, String> environment) throws IOException {
    List<File> homes = new ArrayList<>();
    homes.add(new File(System.getProperty("java.home")));
    homes.add(new File(environment.getOrDefault("ISORUN_JAVA_HOME", "")));
    for (String directory : environment.getOrDefault("PATH", "").split(File.pathSeparator)) {
      homes.add(
          new File(new File(directory, "java").getCanonicalFile(), "../..")
              .toPath()
              .normalize()
              .toFile());
    }
    String user = System.getProperty("user.home");
    for (String parent :
        Arrays.asList(
            "/usr/lib/jvm",
            "/usr/java",
            "/opt/java",
            user + "/.sdkman/candidates/java",
            user + "/.jdks",
            "/Library/Java/JavaVirtualMachines")) {
      File[] installed = new File(parent).listFiles();
      for (File home :
          installed == null
              ? Collections.<File>emptySet()
              : new TreeSet<>(Arrays.asList(installed))) {
        Collections.addAll(homes, home, new File(home, "Contents/Home"));
      }
    }
    return homes;
  }

  /** 0 if the directory is no JDK, and 1 for JDK 8. */
  private static int featureOf(File home) throws IOException {
    File release = new File(home, "release");
    Matcher version =
        Pattern.compile("(?m)(?:^JAVA_VERSION=| version )\"(\\d{1,3})")
            .matcher(
                release.isFile()
                    ? new String(Files.readAllBytes(release.toPath()), UTF_8)
                    : askVersion(home));
    return version.find() ? Integer.parseInt(version.group(1)) : 0;
  }

  /** For a JDK without a release file, as conda's are. */
  private static String askVersion(File home) throws IOException {
    File java = new File(home, "bin/java");
    if (!java.canExecute()) {
      return "";
    }
    Process process =
        new ProcessBuilder(java.getPath(), "-version").redirectErrorStream(true).start();
    try (BufferedReader output =
        new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
      return output.lines().collect(Collectors.joining("\n"));
    }
  }
}
