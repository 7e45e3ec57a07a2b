package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.discovery.ScannedClass;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.select.TestFilter;
import java.util.Collections;
import java.util.List;

/** A {@link Selection} with its patterns parsed. */
final class Selector {
  final TestFilter filter;
  private final Selection selection;

  Selector(Selection selection) {
    this.selection = selection;
    this.filter = new TestFilter(selection.tests(), selection.recorded(), selection.excludes());
  }

  List<String> tagExpressions() {
    return selection.tags();
  }

  boolean takesModule(IdScope scope) {
    return selection.modules().isEmpty()
        || selection.modules().stream().anyMatch(scope::isInModule);
  }

  /**
   * As {@link TestFilter#select}. A class that could not be loaded is selected whatever the tags.
   */
  List<List<Integer>> select(ScannedClass.Found found, boolean broken, IdScope scope) {
    if (!takesModule(scope)) {
      return List.of();
    }
    if (broken) {
      return filter.mayMatchClass(requireNonNull(found.test().className()))
          ? List.of(List.of())
          : List.of();
    }
    List<List<Integer>> parts = filter.select(found.test(), scope);
    boolean tagged =
        selection.tags().isEmpty() || !Collections.disjoint(selection.tags(), found.tagMatches());
    return tagged ? parts : List.of();
  }
}
