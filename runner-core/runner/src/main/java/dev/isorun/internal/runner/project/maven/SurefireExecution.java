package dev.isorun.internal.runner.project.maven;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.project.ModulePaths;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildFiles;
import dev.isorun.internal.runner.support.Log;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The module that one Surefire execution amounts to. */
public final class SurefireExecution {
  private static final Pattern UNDEFINED = Pattern.compile("[$@]\\{[^}]*}");
  private static final Pattern DEBUGGER = Pattern.compile("-(agentlib:|Xrun)jdwp.*");

  private final BuildFacts facts;
  private final Log log;
  private final Map<String, String> unsupported = new LinkedHashMap<>();

  public SurefireExecution(BuildFacts facts, Log log) {
    this.facts = facts;
    this.log = log;
  }

  /** For an execution that runs by itself: {@code --test} brings no other's class into it. */
  public TestModule toOwnModule(Path root) {
    return toModule(root, List.of("**/*"));
  }

  /** {@code integrationTests} are the patterns of the classes that later executions run. */
  TestModule toModule(Path root, List<String> integrationTests) {
    Path directory = facts.path("directory");
    List<Path> scan = facts.paths("scan");
    scan.add(0, facts.path("testClassesDirectory"));
    scan.removeIf(path -> !path.toFile().exists());
    SurefireSelection selection = new SurefireSelection(facts, log);
    unsupported.putAll(selection.unsupported());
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
    ClassOrder order = order();
    boolean numbered =
        List.of(jvmArgs, properties, env, withForkNumber(facts.text("workingDirectory")))
            .toString()
            .contains("${surefire.forkNumber}");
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
        forkCount(numbered || order != ClassOrder.ANY),
        SurefirePolicy.of(facts),
        facts.text("reuseForks").equals("false")
            || List.of("always", "pertest")
                .contains(facts.text("forkMode").toLowerCase(Locale.ROOT)),
        order,
        facts.pairs("pomOption"),
        facts.unsupported("surefire", unsupported));
  }

  private ClassOrder order() {
    // Of a list, Surefire takes the first.
    return switch (facts.setting("runOrder").split(",", -1)[0].strip().toLowerCase(Locale.ROOT)) {
      case "alphabetical" -> ClassOrder.ALPHABETICAL;
      case "reversealphabetical" -> ClassOrder.REVERSE_ALPHABETICAL;
      case "", "filesystem", "random", "hourly", "failedfirst", "balanced" -> ClassOrder.ANY;
      default -> {
        unsupported.put("runOrder", "isorun does not know the order " + facts.text("runOrder"));
        yield ClassOrder.ANY;
      }
    };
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
          .filter(option -> !DEBUGGER.matcher(option).matches())
          .forEach(arguments::add);
      return arguments;
    }
    try {
      for (String word : ShellWords.split(facts.text("argLine"))) {
        if (UNDEFINED.matcher(word).matches()) {
          unsupported.put(
              word,
              "argLine names a property that is not defined, so Surefire's JVM would not start");
        } else if (DEBUGGER.matcher(word).matches()) {
          unsupported.put(
              "jdwp", "argLine has a debugger, which attaches to one JVM, and isorun starts many");
        } else if (!word.isEmpty()) {
          arguments.add(withForkNumber(word));
        }
      }
    } catch (UsageException e) {
      throw new SetupException("argLine of " + facts.text("directory") + ": " + e.getMessage(), e);
    }
    if (facts.text("enableAssertions").equals("false")) {
      // Surefire turns them off once the JVM runs, whatever its arguments were.
      arguments.add("-da");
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

  /** {@code oneByDefault} where tests can tell that Surefire's default is a single fork. */
  private @Nullable Integer forkCount(boolean oneByDefault) {
    String count = facts.text("forkCount");
    if (facts.text("forkMode").equals("perthread")) {
      return Math.max(1, facts.number("threadCount"));
    }
    if (count.isEmpty()) {
      return oneByDefault ? Integer.valueOf(1) : null;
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
}
