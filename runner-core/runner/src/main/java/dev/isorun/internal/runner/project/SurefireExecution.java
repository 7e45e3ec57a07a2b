package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.support.Log;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The module that one Surefire execution amounts to. */
final class SurefireExecution {
  /** Settings that hold inside a build, by the keys of the options that stand for them. */
  static final Map<String, String> AS_OPTIONS =
      Map.of("rerunFailingTestsCount", "retries", "skipAfterFailureCount", "max-failures");

  private final BuildFacts facts;
  private final Log log;

  SurefireExecution(BuildFacts facts, Log log) {
    this.facts = facts;
    this.log = log;
  }

  /** For an execution that runs by itself: {@code --test} brings no other's class into it. */
  TestModule toOwnModule(Path root) {
    return toModule(root, List.of("**/*"));
  }

  /** {@code integrationTests} are the patterns of the classes that later executions run. */
  TestModule toModule(Path root, List<String> integrationTests) {
    Path directory = facts.path("directory");
    List<Path> scan = facts.paths("scan");
    scan.add(0, facts.path("testClassesDirectory"));
    scan.removeIf(path -> !path.toFile().exists());
    SurefireSelection selection = new SurefireSelection(facts, log);
    if (facts.has("provider")) {
      warnOfIgnored(selection.runsTestNg());
    }
    Jdk jdk = BuildFiles.jdk(directory, facts.text("java"));
    boolean modular = facts.has("modulePath") && (jdk == null || jdk.feature() > 8);
    List<Path> classPath = facts.paths("classPath");
    List<String> jvmArgs = argLine();
    if (modular) {
      jvmArgs.addAll(moduleArguments());
    } else {
      classPath.addAll(Math.min(1, classPath.size()), facts.paths("modulePath"));
    }
    Map<String, String> properties = properties(classPath);
    classPath.addAll(pluginJars());
    Map<String, @Nullable String> env = new LinkedHashMap<>();
    if (!facts.has("inMavensJvm")) {
      facts.texts("excludedEnvironmentVariables").forEach(name -> env.put(name, null));
      facts.pairs("env").forEach((name, value) -> env.put(name, withForkNumber(value)));
    }
    int seconds = facts.number("forkedProcessTimeoutInSeconds");
    return new TestModule(
        BuildFiles.moduleName(root, facts, "default-test"),
        Path.of(
                withForkNumber(
                    facts.text(facts.has("workingDirectory") ? "workingDirectory" : "basedir")))
            .normalize(),
        classPath,
        scan,
        selection.filter(integrationTests),
        jdk,
        jvmArgs,
        properties,
        junitParameters(selection),
        env,
        forkCount(),
        seconds > 0 ? Duration.ofSeconds(seconds) : null,
        facts.text("reuseForks").equals("false")
            || List.of("always", "pertest")
                .contains(facts.text("forkMode").toLowerCase(Locale.ROOT)));
  }

  /** The older name of the placeholder. */
  private static String withForkNumber(String text) {
    return text.replace("${surefire.threadNumber}", "${surefire.forkNumber}");
  }

  private Map<String, String> properties(List<Path> classPath) {
    Map<String, String> properties = new LinkedHashMap<>();
    facts.pairs("property").forEach((name, value) -> properties.put(name, withForkNumber(value)));
    properties.put(
        "surefire.test.class.path",
        classPath.stream().map(entry -> entry + File.pathSeparator).collect(Collectors.joining()));
    return properties;
  }

  /**
   * What the plugin's dependencies and its provider add. The Platform among them can be the one
   * that Surefire was compiled with, so where the project has its own, isorun completes that
   * instead.
   */
  private List<Path> pluginJars() {
    List<Path> jars = facts.paths("pluginJar");
    if (facts.texts("dependency").contains("junit-platform-commons")) {
      jars.removeIf(jar -> String.valueOf(jar.getFileName()).startsWith("junit-platform-engine-"));
    }
    return jars;
  }

  private List<String> argLine() {
    List<String> arguments = new ArrayList<>();
    if (!facts.text("enableAssertions").equals("false")) {
      arguments.add("-ea");
    }
    if (facts.has("inMavensJvm")) {
      // Under forkCount=0 the tests have the options of Maven's own JVM, and argLine has no effect.
      facts.texts("mavenJvmArg").stream()
          .filter(option -> !option.matches("-(agentlib:|Xrun)jdwp.*"))
          .forEach(arguments::add);
      return arguments;
    }
    try {
      for (String word : ShellWords.split(facts.text("argLine"))) {
        // An undefined property: the JVM would take it for the main class.
        if (!word.isEmpty() && !word.matches("[$@]\\{[^}]*}")) {
          arguments.add(withForkNumber(word));
        } else if (!word.isEmpty() && facts.has("provider")) {
          log.warn(
              word
                  + " in argLine is undefined: isorun leaves it out, where Surefire's JVM would not start");
        }
      }
    } catch (UsageException e) {
      throw new SetupException("argLine of " + facts.text("directory") + ": " + e.getMessage(), e);
    }
    return arguments;
  }

  private List<String> moduleArguments() {
    List<String> arguments = ModulePaths.arguments(facts.paths("modulePath"));
    if (facts.has("patchedModule")) {
      Path tests = facts.path("testClassesDirectory");
      arguments.addAll(ModulePaths.patch(facts.text("patchedModule"), tests));
    }
    return arguments;
  }

  private @Nullable Integer forkCount() {
    String count = facts.text("forkCount");
    if (facts.text("forkMode").equals("perthread")) {
      return Math.max(1, facts.number("threadCount"));
    }
    if (count.isEmpty()) {
      return null;
    }
    try {
      int cores = Runtime.getRuntime().availableProcessors();
      return Math.max(
          1,
          count.endsWith("C")
              ? (int) (Double.parseDouble(count.substring(0, count.length() - 1)) * cores)
              : Integer.parseInt(count));
    } catch (NumberFormatException e) {
      throw new SetupException(
          "forkCount of " + facts.text("directory") + " is '" + count + "': write 2 or 1.5C", e);
    }
  }

  private Map<String, String> junitParameters(SurefireSelection selection) {
    Map<String, String> provider = facts.pairs("providerProperty");
    Map<String, String> parameters = new TreeMap<>();
    if (provider.containsKey("configurationParameters")) {
      Properties parsed = new Properties();
      try {
        parsed.load(new StringReader(provider.get("configurationParameters")));
      } catch (IOException | IllegalArgumentException e) {
        throw new SetupException(
            "configurationParameters of " + facts.text("directory") + ": " + e.getMessage(), e);
      }
      parsed.forEach((name, value) -> parameters.put(name.toString(), value.toString().strip()));
    }
    parameters.putAll(selection.parameters());
    return parameters;
  }

  private void warnOfIgnored(boolean testNg) {
    ignored("parallel", "none", "forks run in parallel instead; see --jobs");
    ignored("runOrder", "filesystem", "isorun chooses the order");
    if (!facts.has("buildId")) {
      ignored("rerunFailingTestsCount", "0", "pass --retries");
      ignored("failOnFlakeCount", "0", "pass --fail-on-flaky");
      ignored("skipAfterFailureCount", "0", "pass --max-failures");
      ignored("testFailureIgnore", "false", "a failed test gives exit code 1");
    }
    ignored("debugForkedProcess", "", "use isorun repro --debug");

    ignored("useSystemClassLoader", "true", "tests load in the system class loader");
    for (String name : facts.pairs("providerProperty").keySet()) {
      boolean honoured =
          List.of("configurationParameters", "junit").contains(name)
              || (testNg && name.equals("listener"))
              || facts.text("provider").endsWith("TestNGProvider");
      if (!honoured) {
        log.warn("Surefire's provider property '" + name + "' is ignored");
      }
    }
  }

  private void ignored(String setting, String harmless, String instead) {
    String value = facts.text(setting);
    if (!value.isEmpty() && !value.equalsIgnoreCase(harmless)) {
      log.warn("Surefire's " + setting + " is ignored: " + instead);
    }
  }
}
