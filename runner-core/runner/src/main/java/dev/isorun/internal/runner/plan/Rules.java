package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Rule;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.select.IdScope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The overrides and configs of a request: which tests each takes, and the settings that result. */
final class Rules {
  private record Ready(Rule rule, Selector selector) {}

  private final PlanRequest request;
  private final List<Ready> overrides;
  private final List<Ready> configs;

  /** The names of {@code --config} that the file lacks, and so only a test can give itself. */
  private final Set<String> ownConfigs;

  Rules(PlanRequest request, List<String> programs) {
    this.request = request;
    this.overrides = ready(request.overrides(), programs);
    this.configs = ready(request.configs(), programs);
    this.ownConfigs = new LinkedHashSet<>(request.onlyConfigs());
    request.configs().forEach(config -> ownConfigs.remove(config.name()));
  }

  /** Whether {@code --config} leaves the test in, by the file's config or by its own name. */
  boolean isAskedFor(TestInfo test, IdScope scope) {
    return ownConfigs.isEmpty()
        || request.onlyConfigs().stream()
            .anyMatch(name -> name.equals(test.ownConfig()) || name.equals(scope.config()));
  }

  /** Refuses a name of {@code --config} that is neither in the file nor among those of tests. */
  void checkConfigNames(Set<String> ofTests) {
    for (String name : ownConfigs) {
      if (ofTests.contains(name)) {
        continue;
      }
      List<String> known = request.configs().stream().map(r -> requireNonNull(r.name())).toList();
      throw new UsageException(
          "no config '%s' (%s)"
              .formatted(
                  name,
                  known.isEmpty()
                      ? "isorun.toml has no [[config]]"
                      : "known: " + String.join(", ", known)));
    }
  }

  private static List<Ready> ready(List<Rule> rules, List<String> programs) {
    return rules.stream()
        .map(rule -> new Ready(rule, new Selector(rule.selection().escaping(programs))))
        .toList();
  }

  /** Whether the scope's config, if it has one, can hold tests of the scope's module. */
  boolean coversModule(IdScope scope) {
    return scope.config() == null || config(scope).selector().takesModule(scope);
  }

  Stream<String> tagExpressions() {
    return selectors().stream().flatMap(selector -> selector.tagExpressions().stream());
  }

  /** The configs to plan, with null for the tests that none takes. */
  List<@Nullable String> configNames() {
    List<@Nullable String> names = new ArrayList<>(new LinkedHashSet<>(request.onlyConfigs()));
    if (names.isEmpty() || !ownConfigs.isEmpty()) {
      names.clear();
      names.add(null);
      configs.forEach(config -> names.add(config.rule().name()));
    }
    return names;
  }

  /**
   * Whether the test runs in the scope's config. For a scope without one: whether no config selects
   * it.
   */
  boolean belongs(ScannedClass.Found found, boolean broken, IdScope scope) {
    return scope.config() == null
        ? configs.stream().noneMatch(config -> takes(config, found, broken, scope))
        : takes(config(scope), found, broken, scope);
  }

  boolean mayBelong(String className, IdScope scope) {
    return scope.config() == null || mayTake(config(scope), className, scope);
  }

  Settings settingsOf(ScannedClass.Found found, IdScope scope) {
    return settings(override -> takes(override, found, false, scope), scope);
  }

  /** The settings to discover a class with, before its tests are known. */
  Settings settingsOfClass(String className, IdScope scope) {
    return settings(override -> mayTake(override, className, scope), scope);
  }

  /** A program's own settings have the priority that a config's would. */
  Settings settingsOf(Program program, ScannedClass.Found found, IdScope scope) {
    IdScope uncelled = new IdScope(scope.module(), null, Collections.emptySortedMap());
    return settingsOf(found, uncelled)
        .then(program.settings())
        .then(Settings.ofCell(scope.cellEnv()));
  }

  /** A binary's own settings come before the overrides, which can then single out its cases. */
  Settings settingsOf(GoogleTestEntry binary, ScannedClass.Found found, IdScope scope) {
    return settings(binary.settings(), override -> takes(override, found, false, scope), scope);
  }

  /** The settings to list a binary's cases with: of the overrides, those that name no tests. */
  Settings settingsOf(GoogleTestEntry binary, IdScope scope) {
    return settings(binary.settings(), override -> mayTake(override, "", scope), scope);
  }

  List<Selector> overrideSelectors() {
    return overrides.stream().map(Ready::selector).toList();
  }

  /** Those of the overrides, then those of the configs. */
  List<Selector> selectors() {
    return Stream.concat(overrides.stream(), configs.stream()).map(Ready::selector).toList();
  }

  private Settings settings(Predicate<Ready> applies, IdScope scope) {
    return settings(Settings.NONE, applies, scope);
  }

  private Settings settings(Settings own, Predicate<Ready> applies, IdScope scope) {
    Settings settings = request.settings().then(own);
    for (Ready override : overrides) {
      settings = applies.test(override) ? settings.then(override.rule().settings()) : settings;
    }
    settings = scope.config() == null ? settings : settings.then(config(scope).rule().settings());
    return scope.cell().isEmpty() ? settings : settings.then(Settings.ofCell(scope.cellEnv()));
  }

  private Ready config(IdScope scope) {
    return configs.stream()
        .filter(config -> Objects.equals(config.rule().name(), scope.config()))
        .findFirst()
        .orElseThrow();
  }

  private static boolean takes(
      Ready rule, ScannedClass.Found found, boolean broken, IdScope scope) {
    return !rule.selector().select(found, broken, scope).isEmpty();
  }

  private static boolean mayTake(Ready rule, String className, IdScope scope) {
    return rule.selector().takesModule(scope) && rule.selector().filter.mayMatchClass(className);
  }
}
