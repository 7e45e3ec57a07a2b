package dev.isorun.internal.runner.project.tool;

import dev.isorun.internal.fork.base.SetupException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Explains a {@code gradlew} or {@code mvnw} that failed before it could start its tool. */
public enum Wrappers {
  GRADLE(
      "gradle",
      "gradle/wrapper/gradle-wrapper.properties",
      "at org\\.gradle\\.wrapper\\.(Install|Download)|Verification of Gradle distribution failed",
      "main class org\\.gradle\\.wrapper\\.|jarfile .*gradle-wrapper\\.jar|(Wrapper properties file|load wrapper properties from) '"),
  MAVEN(
      "mvn",
      ".mvn/wrapper/maven-wrapper.properties",
      "at org\\.apache\\.maven\\.wrapper\\.(Installer|DefaultDownloader)|^(wget|curl): Failed to fetch|Failed to validate Maven distribution",
      "main class org\\.apache\\.maven\\.wrapper\\.|maven-wrapper\\.properties(: No such|' does not exist)|cannot read distributionUrl");

  private final String program;
  private final String properties;
  private final String download;
  private final String incomplete;

  Wrappers(String program, String properties, String download, String incomplete) {
    this.program = program;
    this.properties = properties;
    this.download = download;
    this.incomplete = incomplete;
  }

  /**
   * Returns unless the output of a failed command is the wrapper's own.
   *
   * @throws SetupException with the wrapper's words and the fix
   */
  public void check(List<String> launcher, String output) {
    // A build that has started may run another wrapper, and show its output.
    if (finds("^(FAILURE: Build|\\[INFO] Scanning for projects)", output)) {
      return;
    }
    String problem;
    String fix;
    if (finds(download, output)) {
      problem = "could not download its distribution";
      fix = "Check the network, the proxy and distributionUrl in " + properties;
    } else if (finds(incomplete, output)) {
      problem = "lacks one of its own files";
      fix = "Restore " + properties + " and the jar beside it";
    } else {
      return;
    }
    String words =
        output
            .replaceAll("Exception in thread \"main\" ", "")
            .lines()
            .filter(line -> !line.isBlank() && !line.matches("\\s+(at |\\.\\.\\. \\d+ more).*"))
            .collect(Collectors.joining("\n  "));
    throw new SetupException(
        "%s %s:\n  %s\n%s, or move the wrapper away to use the %s on the PATH"
            .formatted(launcher.get(launcher.size() - 1), problem, words, fix, program));
  }

  private static boolean finds(String regex, String output) {
    return Pattern.compile(regex, Pattern.MULTILINE).matcher(output).find();
  }
}
