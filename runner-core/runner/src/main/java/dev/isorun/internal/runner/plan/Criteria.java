package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.GoogleTestLine;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PlanRequest} with its patterns parsed and its matrix multiplied out. It says what has to
 * be discovered, and {@link Planner} then makes a plan of what was found. Its answers depend on
 * their arguments alone, and any thread may ask.
 */
public final class Criteria {
  private static final Settings GOOGLE_TEST_DEFAULTS =
      Settings.ofEnv(GoogleTestBinary.inheritedVariablesToUnset())
          .withNeeds(Needs.of(GpuVisibility.SHARED));

  final PlanRequest request;
  final Selector selector;
  final Rules rules;
  private final List<SortedMap<String, @Nullable String>> cells;
  private final IdScopes scopes;

  /** Checks the request, so that a mistake shows before the project is built. */
  public Criteria(PlanRequest request) {
    this(request, List.of());
  }

  /** The names of CTest's tests, like those of programs, select them whatever they hold. */
  public Criteria(PlanRequest request, List<CTestTest> ctest) {
    List<String> names =
        Stream.concat(
                request.programs().stream().map(Program::name), ctest.stream().map(CTestTest::name))
            .toList();
    this.request = request;
    this.selector = new Selector(request.selection().escaping(names));
    this.rules = new Rules(request, names);
    this.cells = request.matrix().cells();
    this.scopes = new IdScopes(cells);
  }

  /** The patterns of {@code --test} and {@code --exclude}. */
  public TestFilter filter() {
    return selector.filter;
  }

  /** The tag expressions that each test has to be tried against. */
  public List<String> tagExpressions() {
    return Stream.concat(selector.tagExpressions().stream(), rules.tagExpressions()).toList();
  }

  /** The modules to discover. Refuses a {@code --module} that the project does not have. */
  public List<TestModule> modulesOf(Project project) {
    for (String name : request.selection().modules()) {
      if (project.part() != Project.Part.EXECUTION
          && project.ctest().isEmpty()
          && request.googleTests().stream().noneMatch(entry -> name.equals(entry.name()))) {
        module(project, name);
      }
    }
    return project.part() == Project.Part.PROGRAMS
        ? List.of()
        : project.modules().stream().filter(this::takes).toList();
  }

  boolean takes(TestModule module) {
    return selector.takesModule(scopeOf(module));
  }

  private static IdScope scopeOf(TestModule module) {
    return new IdScope(module.name(), null, Collections.emptySortedMap());
  }

  static TestModule module(Project project, String name) {
    return project.modules().stream()
        .filter(module -> scopeOf(module).isInModule(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "no module '%s' (known: %s)"
                        .formatted(
                            name,
                            project.modules().stream()
                                .map(module -> requireNonNullElse(module.name(), "."))
                                .collect(Collectors.joining(", ")))));
  }

  /** The module with the settings that all its tests share, in which they are first discovered. */
  public Variant commonVariant(TestModule module) {
    return new Variant(module, scopeOf(module), request.settings());
  }

  /** A module's scopes: each config in each cell. */
  public List<IdScope> scopesOf(@Nullable String module) {
    List<IdScope> all = new ArrayList<>();
    for (String config : rules.configNames()) {
      cells.forEach(cell -> all.add(scopes.of(module, config, cell)));
    }
    return all;
  }

  /** A program runs in each cell, and in no config. */
  List<IdScope> scopesOfPrograms() {
    return cells.stream().map(cell -> scopes.of(null, null, cell)).toList();
  }

  /**
   * The classes to discover once more, by the settings to do that with. They are those whose tests
   * may depend on the environment, where a config, an override or a cell changes it.
   */
  public Map<Settings, Set<String>> toDiscoverAgain(ModuleTests tests) {
    Settings common = request.settings();
    List<ScannedClass> unstable =
        tests.classes().stream().filter(scanned -> !scanned.stable()).toList();
    Map<Settings, Set<String>> again = new LinkedHashMap<>();
    for (IdScope scope : scopesOf(tests.module().name())) {
      for (ScannedClass scanned : unstable) {
        Settings settings = rules.settingsOfClass(scanned.name(), scope);
        boolean differs =
            !settings.env().equals(common.env())
                || !settings.jvmArgs().equals(common.jvmArgs())
                || !Objects.equals(settings.find(Option.CLEAR_ENV), common.find(Option.CLEAR_ENV))
                || !Objects.equals(settings.find(Option.JAVA), common.find(Option.JAVA));
        if (differs && rules.mayBelong(scanned.name(), scope)) {
          again.computeIfAbsent(settings, key -> new LinkedHashSet<>()).add(scanned.name());
        }
      }
    }
    return again;
  }

  /** The binaries to list. A build that pauses leaves them to its last part. */
  public List<GoogleTestEntry> googleTestsOf(Project project) {
    return project.part() == Project.Part.EXECUTION ? List.of() : request.googleTests();
  }

  /** The variants in which to list a GoogleTest binary, whose cases may depend on variables. */
  public List<Variant> variantsToList(Project project, GoogleTestEntry entry) {
    TestModule module =
        entry.module() == null
            ? TestModule.plain(project.root(), List.of(), List.of())
            : module(project, entry.module());
    return scopesOf(entry.name()).stream()
        .filter(selector::takesModule)
        .filter(rules::coversModule)
        .map(
            scope ->
                googleTestVariant(
                    module.in(entry.directory()), scope, rules.settingsOf(entry, scope)))
        .toList();
  }

  /** The variant in which to list the GoogleTest binary of one of CTest's tests. */
  public Variant variantToList(CTestTest test, GoogleTestLine line, IdScope scope) {
    return CTestSettings.ofCases(test, line, scope, rules.settingsOfClass("", scope));
  }

  static Variant googleTestVariant(TestModule module, IdScope scope, Settings given) {
    Settings settings = GOOGLE_TEST_DEFAULTS.then(given);
    RankNeeds ranks = settings.needs().ranks();
    // Under the local launcher, each rank of an MPI binary would be a world of one.
    return ranks == null
        ? new Variant(module, scope, settings)
        : new Variant(module, scope, settings.plusNeeds(Needs.of(ranks.underMpi()))).alone();
  }

  /** Whether a test that has no settings of its own is to run in this scope. */
  boolean takes(ScannedClass.Found test, IdScope scope) {
    return rules.isAskedFor(test.test(), scope)
        && !selector.select(test, false, scope).isEmpty()
        && rules.belongs(test, false, scope);
  }

  /** Counts a plan that may be too large without building it, which would fill the heap first. */
  public void checkSize(List<ModuleTests> modules) {
    long found =
        modules.stream().flatMap(ModuleTests::discovered).mapToLong(Criteria::ownCells).sum();
    if (found * rules.configNames().size() * cells.size() <= Plan.MOST_TESTS) {
      return;
    }
    long planned = 0;
    for (ModuleTests tests : modules) {
      for (IdScope scope : scopesOf(tests.module().name())) {
        planned +=
            tests
                .discovered()
                .filter(test -> takes(test, scope))
                .mapToLong(Criteria::ownCells)
                .sum();
        Plan.checkSize(planned);
      }
    }
  }

  /** How many cells the test's own {@code @EnvMatrix} gives it. */
  private static long ownCells(ScannedClass.Found test) {
    try {
      return test.declarations().isEmpty()
          ? 1
          : DeclaredSettings.parse(test.declarations()).matrix().values().stream()
              .mapToLong(List::size)
              .reduce(1, Math::multiplyExact);
    } catch (UsageException reportedAsItsFailure) {
      return 1;
    }
  }
}
