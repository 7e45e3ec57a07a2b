package dev.isorun.internal.runner.plan;

import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Rule;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import java.util.List;

/**
 * What the user wants of a project, from the config file and the command line together.
 *
 * @param onlyConfigs the names that {@code --config} gave; empty for all tests
 */
public record PlanRequest(
    Settings settings,
    Selection selection,
    List<Rule> overrides,
    List<Rule> configs,
    List<String> onlyConfigs,
    List<Program> programs,
    List<GoogleTestEntry> googleTests,
    Matrix matrix) {
  /** Whether neither the selection nor {@code --config} leaves a test out. */
  public boolean isOfAllTests() {
    return selection.equals(Selection.ALL) && onlyConfigs.isEmpty();
  }

  /** The same request for just these patterns or ids. */
  public PlanRequest naming(List<String> tests) {
    return selecting(new Selection(tests, List.of(), List.of(), List.of(), selection.modules()));
  }

  /** The same request for every test, in every config. */
  public PlanRequest ofAllTests() {
    return new PlanRequest(
        settings, Selection.ALL, overrides, configs, List.of(), programs, googleTests, matrix);
  }

  /** The same request for other tests. */
  public PlanRequest selecting(Selection other) {
    return new PlanRequest(
        settings, other, overrides, configs, onlyConfigs, programs, googleTests, matrix);
  }
}
