package dev.isorun.internal.runner.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SelectionTest {
  private static final Selection FILE =
      Selection.of(Options.NONE.with(Option.EXCLUDE, "Slow*").with(Option.TAG, "unit"));

  @Test
  void narrowingOnTheCommandLineBringsBackNothingThatTheFileExcludes() {
    Selection both =
        FILE.then(Selection.of(Options.NONE.with(Option.EXCLUDE, "Other").with(Option.TAG, "db")));

    assertThat(both.excludes()).containsExactly("Slow*", "Other");
    assertThat(both.tags()).containsExactly("db");
  }

  @Test
  void namingTestsSetsTheFilesSelectionAside() {
    Selection named = Selection.of(Options.NONE.with(Option.TEST, "SlowTest"));

    assertThat(FILE.then(named)).isEqualTo(named);
  }
}
