package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.Discoverer;
import dev.isorun.internal.runner.discovery.GoogleTestLister;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.plan.Criteria;
import dev.isorun.internal.runner.plan.FoundTests;
import dev.isorun.internal.runner.plan.ModuleTests;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.project.BuildFilter;
import dev.isorun.internal.runner.project.ClassOrder;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.frameworks.Frameworks;
import dev.isorun.internal.runner.select.ClassScanner;
import dev.isorun.internal.runner.select.TestFilter;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Discovers what {@link Criteria} ask for, with a JVM or a listing process where one is needed. */
public final class TestFinder {
  private final Session session;
  private final Criteria criteria;

  /** A module's first discovery, and the discoverer that can repeat it with other settings. */
  private record FirstRound(ModuleTests tests, Discoverer discoverer) {}

  public TestFinder(Session session, Criteria criteria) {
    this.session = session;
    this.criteria = criteria;
  }

  /** Up to {@code jobs} modules are discovered, or variants of a binary listed, at a time. */
  public FoundTests find(Project project, int jobs) {
    List<FirstRound> first = Parallel.map(criteria.modulesOf(project), jobs, this::discover);
    criteria.checkSize(first.stream().map(FirstRound::tests).toList());
    List<ModuleTests> modules = first.stream().map(this::discoverAgain).toList();
    List<FoundTests.Listing> listings = new ArrayList<>();
    for (GoogleTestEntry entry : criteria.googleTestsOf(project)) {
      listings.addAll(
          Parallel.map(
              criteria.variantsToList(project, entry), jobs, variant -> list(entry, variant)));
    }
    return new FoundTests(
        project, modules, listings, new CTestFinder(session, criteria).find(project.ctest(), jobs));
  }

  private FirstRound discover(TestModule module) {
    BuildFilter filter = module.filter();
    TestFilter buildPatterns = new TestFilter(filter.includes(), filter.excludes());
    List<String> compiled = ClassScanner.classesIn(module.scan());
    List<String> inBuild =
        requireNonNullElse(filter.classes(), compiled).stream()
            .filter(buildPatterns::matchesClassFile)
            .sorted()
            .toList();
    List<String> tagExpressions =
        Stream.of(filter.includeTags(), filter.excludeTags(), criteria.tagExpressions())
            .flatMap(List::stream)
            .distinct()
            .toList();
    Discoverer discoverer =
        new Discoverer(session, module, tagExpressions, inBuild, criteria.filter()::namesClass);
    List<String> names = wantedClasses(module, inBuild, compiled);
    Discoverer.Result found =
        names.isEmpty() && !module.hasSuiteFiles()
            ? new Discoverer.Result(List.of(), Map.of())
            : discover(discoverer, names, criteria.commonVariant(module));
    List<ScannedClass> classes = new ArrayList<>(found.classes());
    if (module.order() == ClassOrder.REVERSE_ALPHABETICAL) {
      Collections.reverse(classes);
    }
    ModuleTests tests =
        new ModuleTests(
            module.withMoreJunitParameters(found.parameters()), buildPatterns, classes, Map.of());
    if (filter.requiresTests() != null
        && names.equals(inBuild)
        && tests.discovered().findAny().isEmpty()) {
      throw new SetupException(
          "the build finds no test to run in %s, and fails because of its %s"
              .formatted(
                  requireNonNullElse(module.name(), "the root module"), filter.requiresTests()));
    }
    return new FirstRound(tests, discoverer);
  }

  /** The build's classes that the selection may take, and the others that it names. */
  private List<String> wantedClasses(
      TestModule module, List<String> inBuild, List<String> compiled) {
    TestFilter selected = criteria.filter();
    TestFilter later = new TestFilter(List.of(), module.filter().integrationTests());
    List<String> names =
        Stream.concat(
                inBuild.stream(),
                compiled.stream().filter(selected::namesClass).filter(later::mayMatchClass))
            .filter(selected::mayMatchClass)
            .distinct()
            .toList();
    if (!names.isEmpty() || module.hasSuiteFiles()) {
      module.checkSupported();
    }
    if (names.isEmpty() || Frameworks.canRunTests(module)) {
      return names;
    }
    session
        .log()
        .warn(
            "no test framework is on the class path that holds %s: add JUnit or TestNG"
                .formatted(names.get(0)));
    return List.of();
  }

  private ModuleTests discoverAgain(FirstRound first) {
    ModuleTests tests = first.tests();
    Map<Settings, Map<String, ScannedClass>> again = new HashMap<>();
    criteria
        .toDiscoverAgain(tests)
        .forEach(
            (settings, names) -> {
              Variant variant = criteria.commonVariant(tests.module()).with(settings);
              again.put(
                  settings,
                  discover(first.discoverer(), List.copyOf(names), variant).classes().stream()
                      .filter(scanned -> names.contains(scanned.name()))
                      .collect(Collectors.toMap(ScannedClass::name, scanned -> scanned)));
            });
    return new ModuleTests(tests.module(), tests.buildPatterns(), tests.classes(), again);
  }

  private Discoverer.Result discover(Discoverer discoverer, List<String> names, Variant variant) {
    return discoverer.discover(names, variant.jvm(session.slots().of(1)), variant.timeout());
  }

  private FoundTests.Listing list(GoogleTestEntry entry, Variant variant) {
    GoogleTestBinary binary =
        new GoogleTestLister(session, variant.jvm(1), variant.timeout())
            .list(
                entry.command(),
                SlotPlaceholder.fill(entry.command(), 1),
                variant.settings().needs());
    return new FoundTests.Listing(entry, variant, binary);
  }
}
