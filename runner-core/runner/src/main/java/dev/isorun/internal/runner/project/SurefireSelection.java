package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.Log;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which tests one Surefire execution runs, its choice of provider included. */
final class SurefireSelection {
  private final BuildFacts facts;
  private final Log log;
  private final Version surefire;

  SurefireSelection(BuildFacts facts, Log log) {
    this.facts = facts;
    this.log = log;
    this.surefire = new Version(facts.text("version"));
  }

  BuildFilter filter() {
    List<String> includes = entries("includes");
    List<String> excludes = entries("excludes");
    if (!facts.text("test").isEmpty()) {
      includes = List.of(facts.text("test"));
      excludes = List.of();
    } else {
      if (includes.isEmpty()) {
        includes.addAll(BuildFilter.SUREFIRE_DEFAULTS.includes());
        if (surefire.isBefore("2.20")) {
          includes.remove("**/*Tests.java");
        }
      }
      if (excludes.isEmpty()) {
        excludes = BuildFilter.SUREFIRE_DEFAULTS.excludes();
      }
    }
    List<String> excludedEngines = entries("excludeJUnit5Engines");
    excludedEngines.addAll(enginesWithoutProvider());
    return new BuildFilter(
        includes,
        excludes,
        null,
        tags("groups"),
        tags("excludedGroups"),
        entries("includeJUnit5Engines"),
        excludedEngines);
  }

  private List<String> entries(String key) {
    List<String> entries = new ArrayList<>();
    for (String entry : facts.texts(key)) {
      if (!entry.isBlank()) {
        entries.add(entry.strip());
      }
    }
    return entries;
  }

  /** The engines report JUnit 4 categories and TestNG groups as tags; only the operators differ. */
  private List<String> tags(String setting) {
    String groups = facts.text(setting);
    if (groups.isEmpty()) {
      return List.of();
    }
    if (groups.contains("*")) {
      log.warn("wildcards in Surefire's " + setting + " are not expanded: name each group");
    }
    String expression =
        groups
            .replaceAll("^[,\\s]+|[,\\s]+$|\\.class\\b", "")
            .replaceAll("\\s*(,[,\\s]*|\\|\\||\\s(?i:or)\\s)\\s*", " | ")
            .replaceAll("\\s*(&&|\\s(?i:and)\\s)\\s*", " & ")
            .replaceAll("(?<![^\\s(])(?i:not)(\\s+(?![|&])|(?=\\())", "!");
    return expression.isEmpty() ? List.of() : List.of(expression);
  }

  /** The engines whose tests are on the class path, but which this Surefire would not run. */
  private List<String> enginesWithoutProvider() {
    List<String> plugin = facts.texts("pluginDependency");
    Set<String> jars = new HashSet<>(facts.texts("dependency"));
    jars.addAll(plugin);
    boolean junit4 = jars.contains("junit") || jars.contains("junit-dep");
    boolean testng = jars.contains("testng");
    boolean platform = jars.contains("junit-platform-commons");
    boolean junit4Off = "false".equals(facts.pairs("providerProperty").get("junit"));
    boolean runsJupiter = true;
    boolean runsJunit4 = !junit4Off;
    boolean runsTestng = true;
    if (surefire.isBefore("3.6")) {
      boolean platformProvider =
          plugin.contains("surefire-junit-platform")
              || plugin.contains("junit-platform-surefire-provider");
      boolean junit4Provider = plugin.stream().anyMatch(id -> id.matches("surefire-junit\\d+"));
      boolean testngProvider = plugin.contains("surefire-testng");
      if (!platformProvider && !junit4Provider && !testngProvider) {
        platformProvider = platform && !surefire.isBefore("2.22");
        testngProvider = !platformProvider && testng;
        junit4Provider = !platformProvider && !testng && junit4;
      }
      // Surefire adds the vintage engine only when it has to add Jupiter's as well.
      boolean addsVintage =
          !surefire.isBefore("3.0")
              && jars.contains("junit-jupiter-api")
              && !jars.contains("junit-jupiter-engine");
      runsJupiter = platformProvider || !(junit4Provider || testngProvider);
      runsTestng = testngProvider || (platformProvider && jars.contains("testng-engine"));
      runsJunit4 =
          junit4Provider
              || (testngProvider && !junit4Off)
              || (platformProvider && (addsVintage || jars.contains("junit-vintage-engine")));
      if (platform && runsJupiter && !platformProvider) {
        log.warn("Surefire " + surefire + " cannot run JUnit Platform tests, but isorun runs them");
      }
    }
    List<String> engines = new ArrayList<>();
    if (platform && !runsJupiter) {
      engines.add("junit-jupiter");
    }
    if (junit4 && !runsJunit4) {
      engines.add("junit-vintage");
    }
    if (testng && !runsTestng) {
      engines.add("testng");
    }
    return engines;
  }
}
