package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Parallel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the plan for a project: each selected test, in each of its configs and cells. */
public final class Planner {
  private final Session session;
  private final PlanRequest request;
  private final Selector selector;
  private final Rules rules;
  private final List<SortedMap<String, @Nullable String>> cells;
  private final IdScopes scopes;

  /**
   * The ids planned so far. A nested class can be found twice, and a test's own variables can merge
   * cells.
   */
  private final Set<String> seen = new HashSet<>();

  private final Grouping grouping = new Grouping();
  private final List<Plan.Broken> broken = new ArrayList<>();

  /** Checks the request, so that a mistake shows before the project is built. */
  public Planner(Session session, PlanRequest request) {
    this.session = session;
    this.request = request;
    this.selector = new Selector(request.selection().escaping(request.programs()));
    this.rules = new Rules(request);
    this.cells = request.matrix().cells();
    this.scopes = new IdScopes(cells);
  }

  /** Call once. Up to {@code jobs} modules are discovered at a time. */
  public Plan plan(Project project, int jobs) {
    if (project.part() != Project.Part.EXECUTION) {
      checkModules(project);
    }
    List<TestModule> modules =
        project.modules().stream()
            .filter(
                module ->
                    project.part() != Project.Part.PROGRAMS
                        && selector.takesModule(scopeOf(module)))
            .toList();
    Function<TestModule, ModuleTests> discover =
        module -> new ModuleTests(session, module, request.settings(), selector, rules);
    List<ModuleTests> discovered = Parallel.map(modules, jobs, discover);
    checkSize(discovered);
    for (ModuleTests tests : discovered) {
      for (String config : rules.configNames()) {
        for (SortedMap<String, @Nullable String> cell : cells) {
          addTests(tests, scopes.of(tests.module.name(), config, cell));
        }
      }
    }
    List<PlannedFork> forks = grouping.forks();
    if (project.part() == Project.Part.EXECUTION) {
      return Plan.of(forks, broken, selector.filter);
    }
    request.googleTests().forEach(entry -> forks.addAll(googleTestForks(project, entry, jobs)));
    Plan.checkSize(forks.size());
    if (project.part() == Project.Part.WHOLE) {
      rules.checkConfigNames();
    }
    if (request.onlyConfigs().isEmpty()) {
      request.programs().forEach(program -> addProgram(project, program, forks));
    }
    Plan plan = Plan.of(forks, broken, selector.filter);
    if (project.part() == Project.Part.WHOLE) {
      warnOfUnusedPatterns(plan, discovered);
    }
    return plan;
  }

  private static IdScope scopeOf(TestModule module) {
    return new IdScope(module.name(), null, Collections.emptySortedMap());
  }

  private void checkModules(Project project) {
    for (String name : request.selection().modules()) {
      if (request.googleTests().stream().noneMatch(entry -> name.equals(entry.name()))) {
        module(project, name);
      }
    }
  }

  private static TestModule module(Project project, String name) {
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

  private void addTests(ModuleTests tests, IdScope scope) {
    Map<List<Object>, Variant> variants = new HashMap<>();
    for (ScannedClass scanned : tests.classesIn(scope)) {
      for (ScannedClass.Found found : scanned.tests()) {
        if (!rules.isAskedFor(found.test(), scope)) {
          continue;
        }
        Verdict failure = scanned.broken();
        DeclaredSettings own = null;
        try {
          own =
              found.declarations().isEmpty() ? null : DeclaredSettings.parse(found.declarations());
        } catch (UsageException e) {
          failure = Verdict.of(Verdict.Kind.FAILED, e.getMessage());
        }
        for (IdScope at : own == null ? List.of(scope) : IdScopes.forTest(scope, own)) {
          List<List<Integer>> parts = selector.select(found, scanned.broken() != null, at);
          if (parts.isEmpty()
              || !tests.isInBuild(scanned, found, at)
              || !rules.belongs(found, scanned.broken() != null, at)
              || !seen.add(at.id(found.test().id()))) {
            continue;
          }
          Settings settings =
              rules.settingsOf(found, at).then(own == null ? Settings.NONE : Settings.of(own));
          Variant variant =
              variants.computeIfAbsent(
                  List.of(at, settings), key -> new Variant(tests.module, at, settings));
          if (failure != null) {
            broken.add(new Plan.Broken(variant, found.test(), failure));
          } else {
            group(variant, scanned, found, parts, own);
          }
        }
      }
    }
  }

  private void group(
      Variant variant,
      ScannedClass scanned,
      ScannedClass.Found found,
      List<List<Integer>> parts,
      @Nullable DeclaredSettings own) {
    boolean alone =
        variant.settings().needs().ranks() != null
            || (own != null
                && (variant.settings().find(Option.ISOLATION) != Isolation.NONE || !own.isEmpty()));
    for (List<Integer> indices : parts) {
      InvocationRange range = indices.isEmpty() ? null : InvocationRange.exactly(indices);
      Target target = new Target(found.test(), scanned.unit(), range, found.locks());
      if (alone) {
        grouping.addDeclared(variant, target);
      } else {
        grouping.add(variant, target, scanned.cohesion());
      }
    }
  }

  private List<PlannedFork> googleTestForks(Project project, GoogleTestEntry entry, int jobs) {
    TestModule module =
        entry.module() == null
            ? TestModule.plain(project.root(), List.of(), List.of())
            : module(project, entry.module());
    List<IdScope> all = new ArrayList<>();
    for (String config : rules.configNames()) {
      cells.forEach(cell -> all.add(scopes.of(entry.name(), config, cell)));
    }
    return new GoogleTestPlanner(session, selector, rules, entry, module).forks(all, jobs);
  }

  private void addProgram(Project project, Program program, List<PlannedFork> forks) {
    TestInfo info = new TestInfo(program.name(), null, null, null, program.name());
    ScannedClass.Found found = new ScannedClass.Found(info, Set.of());
    TestModule module = moduleOf(project, program);
    if (!selector.takesModule(scopeOf(module))) {
      return;
    }
    for (SortedMap<String, @Nullable String> cell : cells) {
      IdScope scope = scopes.of(null, null, cell);
      if (request.selection().tags().isEmpty() && !selector.filter.select(info, scope).isEmpty()) {
        Variant variant = new Variant(module, scope, rules.settingsOf(program, found, scope));
        Target target = new Target(info, program.name(), null);
        forks.add(PlannedFork.of(variant, List.of(target), new Workload.Standalone(program)));
        Plan.checkSize(forks.size());
      }
    }
  }

  private static TestModule moduleOf(Project project, Program program) {
    if (program.module() != null) {
      return module(project, program.module());
    }
    if (program.mainClass() == null) {
      return TestModule.plain(project.root(), List.of(), List.of());
    }
    String file = program.mainClass().replace('.', '/') + ".class";
    return project.modules().stream()
        .filter(m -> m.classPath().stream().anyMatch(entry -> Files.exists(entry.resolve(file))))
        .findFirst()
        .or(() -> project.modules().stream().findFirst())
        .orElseThrow(
            () ->
                new UsageException(
                    "the program '%s' needs a class path for %s: run it in a project, or pass --class-path"
                        .formatted(program.name(), program.mainClass())));
  }

  /** Counts a plan that may be too large without building it, which would fill the heap first. */
  private void checkSize(List<ModuleTests> modules) {
    long found =
        modules.stream()
            .mapToLong(tests -> tests.discovered().mapToLong(Planner::ownCells).sum())
            .sum();
    if (found * rules.configNames().size() * cells.size() <= Plan.MOST_TESTS) {
      return;
    }
    long planned = 0;
    for (ModuleTests tests : modules) {
      for (String config : rules.configNames()) {
        for (SortedMap<String, @Nullable String> cell : cells) {
          IdScope scope = scopes.of(tests.module.name(), config, cell);
          planned +=
              tests
                  .discovered()
                  .filter(test -> rules.isAskedFor(test.test(), scope))
                  .filter(
                      test ->
                          !selector.select(test, false, scope).isEmpty()
                              && rules.belongs(test, false, scope))
                  .mapToLong(Planner::ownCells)
                  .sum();
          Plan.checkSize(planned);
        }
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

  private void warnOfUnusedPatterns(Plan plan, List<ModuleTests> modules) {
    for (String text : broken.isEmpty() ? selector.filter.unused() : List.<String>of()) {
      Optional<String> meant = Suggestions.nearest(text, modules);
      if (meant.isPresent() || plan.tests() > 0) {
        session
            .log()
            .warn(
                "no test matches '"
                    + text
                    + "'"
                    + meant.map(name -> ": did you mean '" + name + "'?").orElse(""));
      }
    }
    if (request.selection().equals(Selection.ALL) && request.onlyConfigs().isEmpty()) {
      for (String text : rules.unusedPatterns()) {
        session.log().warn("no test matches '" + text + "' in the config file");
      }
    }
  }
}
