package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.Discoverer;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.Frameworks;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.ClassScanner;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import dev.isorun.internal.runner.session.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tests of one module that its build would run, or that {@code --test} names instead. */
final class ModuleTests {
  final TestModule module;
  private final Selector selector;
  private final Rules rules;
  private final TestFilter buildPatterns;
  private final @Nullable Pattern buildNames;
  private final Discoverer discoverer;
  private final Settings common;
  private final List<ScannedClass> classes;

  /** Discovers them, with the settings that all tests share. */
  ModuleTests(Session session, TestModule module, Settings common, Selector selector, Rules rules) {
    BuildFilter filter = module.filter();
    this.module = module;
    this.common = common;
    this.selector = selector;
    this.rules = rules;
    this.buildPatterns = new TestFilter(filter.includes(), filter.excludes());
    this.buildNames = filter.nameRegex() == null ? null : Pattern.compile(filter.nameRegex());
    List<String> tagExpressions =
        Stream.of(
                filter.includeTags().stream(),
                filter.excludeTags().stream(),
                selector.tagExpressions().stream(),
                rules.tagExpressions())
            .flatMap(expressions -> expressions)
            .distinct()
            .toList();
    this.discoverer = new Discoverer(session, module, tagExpressions);
    List<String> names =
        ClassScanner.classesIn(module.scan()).stream()
            .filter(selector.filter::mayMatchClass)
            .filter(name -> isNamed(name) || buildPatterns.matchesClassFile(name))
            .toList();
    if (!names.isEmpty() && !Frameworks.canRunTests(module)) {
      session
          .log()
          .warn(
              "no test framework is on the class path that holds "
                  + names.get(0)
                  + ": add JUnit or TestNG");
      names = List.of();
    }
    this.classes = discover(names, common);
  }

  private boolean isNamed(String className) {
    return selector.filter.namesClass(className);
  }

  private List<ScannedClass> discover(List<String> names, Settings settings) {
    IdScope scope = new IdScope(module.name(), null, Collections.emptySortedMap());
    Variant variant = new Variant(module, scope, settings);
    return names.isEmpty()
        ? List.of()
        : discoverer.discover(names, variant.jvm(1), variant.timeout());
  }

  /** The classes as a fork in this place would find them, since some read the environment. */
  List<ScannedClass> classesIn(IdScope scope) {
    List<ScannedClass> candidates =
        classes.stream().filter(scanned -> rules.mayBelong(scanned.name(), scope)).toList();
    Map<Settings, List<String>> unsure = new LinkedHashMap<>();
    for (ScannedClass scanned : candidates) {
      if (!scanned.stable()) {
        Settings settings = rules.settingsOfClass(scanned.name(), scope);
        if (!settings.env().equals(common.env())
            || !settings.jvmArgs().equals(common.jvmArgs())
            || !Objects.equals(settings.find(Option.CLEAR_ENV), common.find(Option.CLEAR_ENV))
            || !Objects.equals(settings.find(Option.JAVA), common.find(Option.JAVA))) {
          unsure.computeIfAbsent(settings, key -> new ArrayList<>()).add(scanned.name());
        }
      }
    }
    Map<String, ScannedClass> again = new HashMap<>();
    unsure.forEach(
        (settings, names) -> discover(names, settings).forEach(c -> again.put(c.name(), c)));
    return candidates.stream().map(scanned -> again.getOrDefault(scanned.name(), scanned)).toList();
  }

  /** Whether the build's method patterns and tags leave the test in. */
  boolean isInBuild(ScannedClass scanned, ScannedClass.Found found, IdScope scope) {
    if (scanned.broken() != null) {
      return true;
    }
    BuildFilter filter = module.filter();
    TestInfo test = found.test();
    String name = test.className() + "." + requireNonNullElse(test.methodName(), "");
    boolean byName =
        isNamed(scanned.name())
            || (buildPatterns.allowsMethod(test, scanned.name(), scope)
                && (buildNames == null || buildNames.matcher(name).matches()));
    return byName
        && (filter.includeTags().isEmpty()
            || !Collections.disjoint(filter.includeTags(), found.tagMatches()))
        && Collections.disjoint(filter.excludeTags(), found.tagMatches());
  }

  /** The tests as they were found with the settings that all share. */
  Stream<ScannedClass.Found> discovered() {
    return classes.stream().flatMap(scanned -> scanned.tests().stream());
  }
}
