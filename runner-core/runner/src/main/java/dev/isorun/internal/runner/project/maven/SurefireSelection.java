package dev.isorun.internal.runner.project.maven;

import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.Version;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.support.Log;
import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.buildtool.BuildSettings.Provider;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which tests one Surefire execution runs, from its scanner's classes and its chosen providers. */
final class SurefireSelection {
  private static final Map<String, Provider> PROVIDERS =
      Map.of(
          "JUnitPlatformProvider", Provider.SUREFIRE_PLATFORM,
          "TestNGProvider", Provider.SUREFIRE_TESTNG,
          "JUnitCoreProvider", Provider.SUREFIRE_JUNIT_CORE,
          "JUnit4Provider", Provider.SUREFIRE_JUNIT4,
          "JUnit3Provider", Provider.SUREFIRE_JUNIT3);

  private final BuildFacts facts;
  private final Log log;
  private final Set<Provider> providers = EnumSet.noneOf(Provider.class);
  private final Map<String, String> options;
  private final Map<String, String> unsupported = new LinkedHashMap<>();

  SurefireSelection(BuildFacts facts, Log log) {
    this.facts = facts;
    this.log = log;
    this.options = facts.pairs("providerOption");
    for (String name : facts.texts("provider")) {
      Provider known = PROVIDERS.get(name.substring(name.lastIndexOf('.') + 1));
      if (known != null && name.startsWith("org.apache.maven.surefire.")) {
        providers.add(known);
      } else {
        unsupported.put(name, "it is none of Surefire's own providers");
      }
    }
    unsupported.putAll(ProviderProperties.unsupported(facts.pairs("providerProperty"), version()));
  }

  private Version version() {
    return new Version(facts.text("version"));
  }

  /** The providers, and their properties, that isorun cannot stand in for, each with the reason. */
  Map<String, String> unsupported() {
    return unsupported;
  }

  BuildFilter filter(List<String> integrationTests) {
    // Before 2.19 Surefire has no filter for methods that could be asked.
    boolean oldPattern = !facts.has("specificTests") && facts.text("test").contains("#");
    boolean required = facts.text("failIfNoTests").equals("true") && !facts.has("buildId");
    return new BuildFilter(
        suiteFiles().isEmpty() ? facts.texts("class") : List.of(),
        oldPattern ? List.of(facts.text("test")) : List.of(),
        List.of(),
        integrationTests,
        List.of(),
        List.of(),
        includedEngines(),
        Stream.concat(engines("excludeJUnit5Engines").stream(), enginesWithoutProvider().stream())
            .toList(),
        required ? "failIfNoTests" : null);
  }

  private List<String> engines(String key) {
    return providers.contains(Provider.SUREFIRE_PLATFORM)
        ? Stream.of(
                options
                    .getOrDefault(key.toLowerCase(Locale.ROOT), String.join(",", facts.texts(key)))
                    .split(","))
            .map(String::strip)
            .filter(id -> !id.isEmpty())
            .toList()
        : List.of();
  }

  /** The providers other than the Platform's run no engine that the class path may have. */
  private List<String> includedEngines() {
    boolean onPlatform =
        providers.isEmpty()
            || providers.contains(Provider.SUREFIRE_PLATFORM)
            || providers.contains(Provider.SUREFIRE_JUNIT3);
    return onPlatform
        ? engines("includeJUnit5Engines")
        : List.of("junit-vintage", "isorun-junit4", "testng");
  }

  /** Naming tests, as with {@code -Dtest}, makes Surefire leave its suite files aside. */
  private List<String> suiteFiles() {
    boolean named = !(facts.text("specificTests") + facts.text("test")).isEmpty();
    return providers.contains(Provider.SUREFIRE_TESTNG) && !named
        ? facts.texts("suiteXmlFiles")
        : List.of();
  }

  boolean runsTestNg() {
    return providers.contains(Provider.SUREFIRE_TESTNG)
        || (providers.contains(Provider.SUREFIRE_PLATFORM) && has("testng-engine"));
  }

  /** What discovery needs in order to apply the providers' filters, and TestNG's settings. */
  Map<String, String> parameters() {
    Map<String, String> settings = new TreeMap<>();
    settings.put(
        "providers", providers.stream().map(Provider::name).collect(Collectors.joining("\n")));
    settings.put("jars", String.join("\n", facts.texts("providerJar")));
    settings.put("tests", providers.isEmpty() ? "" : facts.text("specificTests"));
    settings.put(BuildSettings.SUITE_FILES, String.join("\n", suiteFiles()));
    if (providers.contains(Provider.SUREFIRE_JUNIT4)
        || providers.contains(Provider.SUREFIRE_JUNIT_CORE)
        || (providers.contains(Provider.SUREFIRE_PLATFORM) && !version().isBefore("3.6"))) {
      settings.put(BuildSettings.LISTENERS, options.getOrDefault("listener", "").strip());
    }
    options.forEach((name, value) -> settings.put("property." + name, value));
    Map<String, String> parameters = new TreeMap<>();
    settings.forEach((name, value) -> parameters.put(BuildSettings.PREFIX + name, value));
    parameters.values().removeIf(String::isEmpty);
    if (runsTestNg()) {
      parameters.put("testng.outputDirectory", facts.text("reportsDirectory"));
    }
    if (options.containsKey("testng.version")) {
      // Since 3.6 Surefire runs TestNG on the Platform, and passes these on.
      Map.of(
              "groups",
              "groups",
              "excludegroups",
              "excludedGroups",
              "listener",
              "listeners",
              "dataproviderthreadcount",
              "dataProviderThreadCount")
          .forEach(
              (option, name) ->
                  parameters.compute("testng." + name, (key, none) -> options.get(option)));
      options.forEach(
          (name, value) -> {
            if (name.startsWith("testng.")) {
              parameters.putIfAbsent(name, value);
            }
          });
    }
    return parameters;
  }

  /** The engines that isorun would add, for frameworks whose tests no chosen provider runs. */
  private List<String> enginesWithoutProvider() {
    boolean platform = providers.contains(Provider.SUREFIRE_PLATFORM);
    boolean junit3 = providers.contains(Provider.SUREFIRE_JUNIT3);
    boolean underTestNg =
        providers.contains(Provider.SUREFIRE_TESTNG)
            && suiteFiles().isEmpty()
            && !"false".equals(options.get("junit"));
    boolean junit4 =
        providers.contains(Provider.SUREFIRE_JUNIT4)
            || providers.contains(Provider.SUREFIRE_JUNIT_CORE);
    List<String> excluded = new ArrayList<>();
    if (providers.isEmpty()) {
      return excluded;
    }
    if (junit3 && has("junit-platform-commons")) {
      log.warn(
          "Surefire %s cannot run JUnit Platform tests, but isorun runs them"
              .formatted(facts.text("version")));
    }
    if (!(junit3 || junit4 || underTestNg || (platform && has("junit-vintage-engine")))) {
      excluded.add("junit-vintage");
    }
    if (!runsTestNg()) {
      excluded.add("testng");
    }
    return excluded;
  }

  private boolean has(String artifact) {
    return facts.texts("dependency").contains(artifact)
        || facts.paths("pluginJar").stream()
            .anyMatch(jar -> String.valueOf(jar.getFileName()).startsWith(artifact + "-"));
  }
}
