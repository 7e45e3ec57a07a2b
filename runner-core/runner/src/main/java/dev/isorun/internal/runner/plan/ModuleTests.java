package dev.isorun.internal.runner.plan;

import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The tests of one module that its build would run, or that {@code --test} names instead.
 *
 * @param buildPatterns the includes and excludes of the module's filter
 * @param classes as they were found with the settings that all tests share
 * @param rediscovered the classes of {@link Criteria#toDiscoverAgain}, by settings and name
 */
public record ModuleTests(
    TestModule module,
    TestFilter buildPatterns,
    List<ScannedClass> classes,
    Map<Settings, Map<String, ScannedClass>> rediscovered) {

  /** The classes as a fork in this scope would find them. */
  List<ScannedClass> classesIn(IdScope scope, Rules rules) {
    return classes.stream()
        .filter(scanned -> rules.mayBelong(scanned.name(), scope))
        .map(
            scanned ->
                scanned.stable()
                    ? scanned
                    : rediscovered
                        .getOrDefault(rules.settingsOfClass(scanned.name(), scope), Map.of())
                        .getOrDefault(scanned.name(), scanned))
        .toList();
  }

  /**
   * Whether the build's method patterns and tags leave the test in.
   *
   * @param named whether {@code --test} names its class, which sets those patterns aside
   */
  boolean isInBuild(ScannedClass scanned, boolean named, ScannedClass.Found found, IdScope scope) {
    if (scanned.broken() != null) {
      return true;
    }
    BuildFilter filter = module.filter();
    return (named || buildPatterns.allowsMethod(found.test(), scanned.name(), scope))
        && (filter.includeTags().isEmpty()
            || !Collections.disjoint(filter.includeTags(), found.tagMatches()))
        && Collections.disjoint(filter.excludeTags(), found.tagMatches());
  }

  /** The tests of {@link #classes}. */
  public Stream<ScannedClass.Found> discovered() {
    return classes.stream().flatMap(scanned -> scanned.tests().stream());
  }
}
