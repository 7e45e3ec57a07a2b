package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.support.Log;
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
import org.jspecify.annotations.Nullable;

/** The module that one Surefire execution amounts to. */
final class SurefireExecution {
  private final BuildFacts facts;
  private final Log log;

  SurefireExecution(BuildFacts facts, Log log) {
    this.facts = facts;
    this.log = log;
  }

  TestModule toModule(Path root) {
    Path directory = facts.path("directory");
    List<Path> scan = facts.paths("scan");
    scan.add(0, facts.path("testClassesDirectory"));
    scan.removeIf(path -> !path.toFile().exists());
    if (!scan.isEmpty()) {
      warnOfIgnored();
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
    classPath.addAll(facts.paths("pluginJar"));
    Map<String, @Nullable String> env = new LinkedHashMap<>();
    for (String name : facts.texts("excludedEnvironmentVariables")) {
      env.put(name, null);
    }
    env.putAll(facts.pairs("env"));
    int seconds = facts.number("forkedProcessTimeoutInSeconds");
    return new TestModule(
        BuildFiles.moduleName(root, facts, "default-test"),
        facts.path(facts.has("workingDirectory") ? "workingDirectory" : "basedir"),
        classPath,
        scan,
        new SurefireSelection(facts, log).filter(),
        jdk,
        jvmArgs,
        facts.pairs("property"),
        junitParameters(),
        env,
        forkCount(),
        seconds > 0 ? Duration.ofSeconds(seconds) : null,
        facts.text("reuseForks").equals("false")
            || List.of("always", "pertest")
                .contains(facts.text("forkMode").toLowerCase(Locale.ROOT)));
  }

  private List<String> argLine() {
    List<String> arguments = new ArrayList<>();
    if (!facts.text("enableAssertions").equals("false")) {
      arguments.add("-ea");
    }
    try {
      for (String word : ShellWords.split(facts.text("argLine"))) {
        // An undefined property: the JVM would take it for the main class.
        if (!word.isEmpty() && !(word.startsWith("${") && word.indexOf('}') == word.length() - 1)) {
          arguments.add(word.replace("${surefire.threadNumber}", "${surefire.forkNumber}"));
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

  private Map<String, String> junitParameters() {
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
    if (provider.containsKey("listener") && facts.texts("dependency").contains("testng")) {
      parameters.put("testng.listeners", provider.get("listener"));
    }
    return parameters;
  }

  private void warnOfIgnored() {
    ignored("suiteXmlFiles", "", "the classes that match the includes run instead");
    ignored("parallel", "none", "forks run in parallel instead; see --jobs");
    ignored("runOrder", "filesystem", "isorun chooses the order");
    ignored("rerunFailingTestsCount", "0", "pass --retries");
    ignored("failOnFlakeCount", "0", "pass --fail-on-flaky");
    ignored("skipAfterFailureCount", "0", "pass --max-failures");
    ignored("testFailureIgnore", "false", "a failed test gives exit code 1");
    ignored("debugForkedProcess", "", "use isorun repro --debug");
    ignored("objectFactory", "", "TestNG's own factory makes the instances");
    ignored("useSystemClassLoader", "true", "tests load in the system class loader");
    for (String name : facts.pairs("providerProperty").keySet()) {
      boolean honoured =
          List.of("configurationParameters", "junit").contains(name)
              || (name.equals("listener") && facts.texts("dependency").contains("testng"));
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
