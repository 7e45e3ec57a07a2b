package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.Discoverer;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.frameworks.Frameworks;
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
import java.util.stream.Stream;

/** The tests of one module that its build would run, or that {@code --test} names instead. */
final class ModuleTests {
  final TestModule module;
  private final Selector selector;
  private final Rules rules;
  private final TestFilter buildPatterns;

  private final Session session;
  private final Discoverer discoverer;
  private final Settings common;
  private final List<ScannedClass> classes;

  /** Discovers them, with the settings that all tests share. */
  ModuleTests(Session session, TestModule module, Settings common, Selector selector, Rules rules) {
    BuildFilter filter = module.filter();

    this.common = common;
    this.selector = selector;
    this.rules = rules;
    this.buildPatterns = new TestFilter(filter.includes(), filter.excludes());

    List<String> tagExpressions =
        Stream.of(
                filter.includeTags().stream(),
                filter.excludeTags().stream(),
                selector.tagExpressions().stream(),
                rules.tagExpressions())
            .flatMap(expressions -> expressions)
            .distinct()
            .toList();
    List<String> compiled = ClassScanner.classesIn(module.scan());
    List<String> inBuild =
        requireNonNullElse(filter.classes(), compiled).stream()
            .filter(buildPatterns::matchesClassFile)
            .sorted()
            .toList();
    this.session = session;
    this.discoverer = new Discoverer(session, module, tagExpressions, inBuild, this::isNamed);
    TestFilter later = new TestFilter(List.of(), filter.integrationTests());
    List<String> names =
        Stream.concat(
                inBuild.stream(),
                compiled.stream().filter(this::isNamed).filter(later::mayMatchClass))
            .filter(selector.filter::mayMatchClass)
            .distinct()
            .toList();
    if (!names.isEmpty() || module.hasSuiteFiles()) {
      module.checkSupported();
    }
    if (!names.isEmpty() && !Frameworks.canRunTests(module)) {
      session
          .log()
          .warn(
              "no test framework is on the class path that holds "
                  + names.get(0)
                  + ": add JUnit or TestNG");
      names = List.of();
    }
    Discoverer.Result found =
        names.isEmpty() && !module.hasSuiteFiles()
            ? new Discoverer.Result(List.of(), Map.of())
            : discover(module, names, common);
    this.classes = new ArrayList<>(found.classes());
    if (module.order() == ClassOrder.REVERSE_ALPHABETICAL) {
      Collections.reverse(classes);
    }
    this.module = module.withMoreJunitParameters(found.parameters());
    if (filter.requiresTests() != null && names.equals(inBuild)) {
      requireTests(filter.requiresTests());
    }
  }

  private void requireTests(String setting) {
    if (classes.stream().flatMap(scanned -> scanned.tests().stream()).findAny().isEmpty()) {
      throw new SetupException(
          "the build finds no test to run in %s, and fails because of its %s"
              .formatted(requireNonNullElse(module.name(), "the root module"), setting));
    }
  }

  private boolean isNamed(String className) {
    return selector.filter.namesClass(className);
  }

  private Discoverer.Result discover(TestModule of, List<String> names, Settings settings) {
    IdScope scope = new IdScope(of.name(), null, Collections.emptySortedMap());
    Variant variant = new Variant(of, scope, settings);
    return discoverer.discover(names, variant.jvm(session.slots().of(1)), variant.timeout());
  }

  /**
   * The classes as a fork in this scope would find them. Some classes' tests depend on the
   * environment.
   */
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
        (settings, names) ->
            discover(module, names, settings).classes().stream()
                .filter(scanned -> names.contains(scanned.name()))
                .forEach(scanned -> again.put(scanned.name(), scanned)));
    return candidates.stream().map(scanned -> again.getOrDefault(scanned.name(), scanned)).toList();
  }

  /** Whether the build's method patterns and tags leave the test in. */
  boolean isInBuild(ScannedClass scanned, ScannedClass.Found found, IdScope scope) {
    if (scanned.broken() != null) {
      return true;
    }
    BuildFilter filter = module.filter();
    boolean byName =
        isNamed(scanned.name()) || buildPatterns.allowsMethod(found.test(), scanned.name(), scope);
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
