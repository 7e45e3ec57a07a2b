package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.discovery.GoogleTestLine;
import dev.isorun.internal.runner.discovery.MpirunLine;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.support.Inherited;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lays the user's settings over the properties of one of CTest's tests. */
final class CTestSettings {
  private CTestSettings() {}

  /** For a test that is run whole. */
  static Variant ofCommand(CTestTest test, IdScope scope, Settings given) {
    int ranks = MpirunLine.in(test.command()).map(MpirunLine::ranks).orElse(1);
    return new Variant(module(test, given), scope, settings(test, null, ranks, given));
  }

  /** For the cases of a GoogleTest binary. */
  static Variant ofCases(CTestTest test, GoogleTestLine line, IdScope scope, Settings given) {
    return Criteria.googleTestVariant(
        module(test, given), scope, settings(test, line.ranks(), 1, given));
  }

  /** Its variables are the module's, so that results mask them as they do those of any build. */
  private static TestModule module(CTestTest test, Settings given) {
    boolean clear = given.get(Option.CLEAR_ENV, false);
    return TestModule.ofPrograms(
        test.directory(), test.variables().over(clear ? Map.of() : Inherited.variables()));
  }

  private static Settings settings(
      CTestTest test, @Nullable RankNeeds ranks, int processes, Settings given) {
    int gpus = test.rules().resources().gpus();
    Needs needs =
        new Needs(
            ranks,
            gpus == 0 ? null : gpus,
            Map.of(),
            test.serial() ? Boolean.TRUE : null,
            null,
            Math.max(test.processors(), processes));
    return Settings.NONE
        .with(Option.TIMEOUT, test.timeout())
        .withNeeds(needs)
        .then(given)
        .then(Settings.ofEnv(test.variables().extending(given.env())));
  }
}
