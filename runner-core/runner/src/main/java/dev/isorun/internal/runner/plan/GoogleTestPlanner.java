package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.GoogleTestLister;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.discovery.ScannedClass.Cohesion;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.Parallel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans the selected cases of one GoogleTest binary, in each config and cell. */
record GoogleTestPlanner(
    Session session, Selector selector, Rules rules, GoogleTestEntry entry, TestModule module) {
  private static final Settings DEFAULTS =
      Settings.ofEnv(GoogleTestBinary.inheritedVariablesToUnset())
          .withNeeds(Needs.of(GpuVisibility.SHARED));

  /**
   * Each scope is listed by itself, up to {@code jobs} at a time: cases may depend on variables.
   */
  List<PlannedFork> forks(List<IdScope> scopes, int jobs) {
    List<IdScope> wanted =
        scopes.stream().filter(selector::takesModule).filter(rules::coversModule).toList();
    return Parallel.map(wanted, jobs, this::forksIn).stream().flatMap(List::stream).toList();
  }

  private List<PlannedFork> forksIn(IdScope scope) {
    GoogleTestBinary binary = list(variant(scope, rules.settingsOf(entry, scope)));
    Map<Settings, Variant> variants = new HashMap<>();
    Grouping grouping = new Grouping();
    // The rules remember which names and patterns were used.
    synchronized (rules) {
      for (Target target : binary.cases()) {
        ScannedClass.Found found = new ScannedClass.Found(target.test(), Set.of());
        if (rules.isAskedFor(target.test(), scope)
            && !selector.select(found, false, scope).isEmpty()
            && rules.belongs(found, false, scope)) {
          Variant variant =
              variants.computeIfAbsent(
                  rules.settingsOf(entry, found, scope), settings -> variant(scope, settings));
          grouping.add(variant, target, Cohesion.NONE);
        }
      }
    }
    Workload workload = new Workload.GoogleTest(binary);
    return grouping.forks().stream().map(fork -> fork.as(workload)).toList();
  }

  private Variant variant(IdScope scope, Settings given) {
    Settings settings = DEFAULTS.then(given);
    RankNeeds ranks = settings.needs().ranks();
    // Under the local launcher, each rank of an MPI binary would be a world of one.
    return ranks == null
        ? new Variant(module, scope, settings)
        : new Variant(module, scope, settings.plusNeeds(Needs.of(ranks.underMpi()))).alone();
  }

  private GoogleTestBinary list(Variant variant) {
    return new GoogleTestLister(session, variant.jvm(1), variant.timeout())
        .list(entry.command(), Variant.fill(entry.command(), 1), variant.settings().needs());
  }
}
