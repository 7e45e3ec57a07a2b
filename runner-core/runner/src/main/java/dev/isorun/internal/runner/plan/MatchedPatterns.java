package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.select.IdScope;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Notes which patterns have matched a test while a plan is made, to warn of the others. */
final class MatchedPatterns {
  private final Map<Selector, Set<String>> matched = new HashMap<>();

  void note(Selector selector, TestInfo test, IdScope scope) {
    matched
        .computeIfAbsent(selector, key -> new HashSet<>())
        .addAll(selector.filter.matching(test, scope));
  }

  /** For the selectors of overrides and configs, which may be limited to other modules. */
  void noteAll(List<Selector> selectors, TestInfo test, IdScope scope) {
    selectors.stream()
        .filter(each -> each.takesModule(scope))
        .forEach(each -> note(each, test, scope));
  }

  List<String> unusedOf(Selector selector) {
    return selector.filter.unused(matched.getOrDefault(selector, Set.of()));
  }
}
