package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.support.Log;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes the plan of what discovery has found: each selected test, in each of its configs and cells.
 * It starts no process.
 */
public final class Planner {
  private final Criteria criteria;
  private final PlanRequest request;
  private final Selector selector;
  private final Rules rules;

  /**
   * The ids planned so far. A nested class can be found twice, and a test's own variables can merge
   * cells.
   */
  private final Set<String> seen = new HashSet<>();

  /** The names of the configs that tests declare themselves. */
  private final Set<String> ownConfigs = new HashSet<>();

  private final MatchedPatterns matched = new MatchedPatterns();
  private final Grouping grouping = new Grouping();
  private final List<Plan.Broken> broken = new ArrayList<>();

  private Planner(Criteria criteria) {
    this.criteria = criteria;
    this.request = criteria.request;
    this.selector = criteria.selector;
    this.rules = criteria.rules;
  }

  /** {@code log} is told of the patterns that match nothing. */
  public static Plan plan(Criteria criteria, FoundTests found, Log log) {
    Planner planner = new Planner(criteria);
    Plan plan = planner.plan(found);
    if (found.project().part() == Project.Part.WHOLE) {
      planner.warnOfUnusedPatterns(plan, found.modules(), log);
    }
    return plan;
  }

  private Plan plan(FoundTests found) {
    Project project = found.project();
    for (ModuleTests tests : found.modules()) {
      criteria.scopesOf(tests.module().name()).forEach(scope -> addTests(tests, scope));
    }
    List<PlannedFork> forks = grouping.forks();
    found.listings().forEach(listing -> forks.addAll(googleTestForks(listing)));
    CTestPlanner.Planned ctest = CTestPlanner.plan(criteria, matched, found);
    forks.addAll(ctest.forks());
    Plan.checkSize(forks.size());
    if (project.part() == Project.Part.WHOLE) {
      rules.checkConfigNames(ownConfigs);
    }
    if (project.part() != Project.Part.EXECUTION && request.onlyConfigs().isEmpty()) {
      request.programs().forEach(program -> addProgram(project, program, forks));
    }
    return Plan.of(forks, broken, selector.filter, ctest.dependencies());
  }

  private void addTests(ModuleTests tests, IdScope scope) {
    Map<List<Object>, Variant> variants = new HashMap<>();
    for (ScannedClass scanned : tests.classesIn(scope, rules)) {
      boolean named = selector.filter.namesClass(scanned.name());
      for (ScannedClass.Found found : scanned.tests()) {
        if (!request.onlyConfigs().isEmpty()) {
          Optional.ofNullable(found.test().ownConfig()).ifPresent(ownConfigs::add);
        }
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
          matched.note(selector, found.test(), at);
          List<List<Integer>> parts = selector.select(found, scanned.broken() != null, at);
          if (parts.isEmpty() || !tests.isInBuild(scanned, named, found, at)) {
            continue;
          }
          matched.noteAll(rules.selectors(), found.test(), at);
          if (!rules.belongs(found, scanned.broken() != null, at)
              || !seen.add(at.id(found.test().id()))) {
            continue;
          }
          Settings settings =
              rules.settingsOf(found, at).then(own == null ? Settings.NONE : Settings.of(own));
          Variant variant =
              variants.computeIfAbsent(
                  List.of(at, settings), key -> new Variant(tests.module(), at, settings));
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
      } else if (found.idle()
          && range == null
          && scanned.cohesion() == ScannedClass.Cohesion.NONE) {
        grouping.addIdle(variant, target);
      } else {
        grouping.add(variant, target, scanned.cohesion());
      }
    }
  }

  private List<PlannedFork> googleTestForks(FoundTests.Listing listing) {
    IdScope scope = listing.variant().scope();
    Map<Settings, Variant> variants = new HashMap<>();
    Grouping cases = new Grouping();
    for (Target target : listing.binary().cases()) {
      ScannedClass.Found found = new ScannedClass.Found(target.test(), Set.of());
      matched.note(selector, target.test(), scope);
      matched.noteAll(rules.selectors(), target.test(), scope);
      if (criteria.takes(found, scope)) {
        Variant variant =
            variants.computeIfAbsent(
                rules.settingsOf(listing.entry(), found, scope),
                settings ->
                    Criteria.googleTestVariant(listing.variant().module(), scope, settings));
        cases.add(variant, target, ScannedClass.Cohesion.NONE);
      }
    }
    Workload workload = new Workload.GoogleTest(listing.binary(), null);
    return cases.forks().stream().map(fork -> fork.as(workload)).toList();
  }

  private void addProgram(Project project, Program program, List<PlannedFork> forks) {
    TestInfo info = new TestInfo(program.name(), null, null, null, program.name());
    ScannedClass.Found found = new ScannedClass.Found(info, Set.of());
    TestModule module = moduleOf(project, program).in(program.directory());
    if (!criteria.takes(module) || !request.selection().tags().isEmpty()) {
      return;
    }
    for (IdScope scope : criteria.scopesOfPrograms()) {
      matched.note(selector, info, scope);
      matched.noteAll(rules.overrideSelectors(), info, scope);
      if (!selector.filter.select(info, scope).isEmpty()) {
        Variant variant = new Variant(module, scope, rules.settingsOf(program, found, scope));
        Target target = new Target(info, program.name(), null);
        forks.add(PlannedFork.of(variant, List.of(target), new Workload.Standalone(program)));
        Plan.checkSize(forks.size());
      }
    }
  }

  private static TestModule moduleOf(Project project, Program program) {
    if (program.module() != null) {
      return Criteria.module(project, program.module());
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

  private void warnOfUnusedPatterns(Plan plan, List<ModuleTests> modules, Log log) {
    for (String text : broken.isEmpty() ? matched.unusedOf(selector) : List.<String>of()) {
      Optional<String> meant = Suggestions.nearest(text, modules);
      if (meant.isPresent() || plan.tests() > 0) {
        log.warn(
            "no test matches '"
                + text
                + "'"
                + meant.map(name -> ": did you mean '" + name + "'?").orElse(""));
      }
    }
    if (request.isOfAllTests()) {
      for (Selector rule : rules.selectors()) {
        matched
            .unusedOf(rule)
            .forEach(text -> log.warn("no test matches '" + text + "' in the config file"));
      }
    }
  }
}
