package dev.isorun.internal.runner.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BuildOptionsTest {
  @Test
  void theCommandLineOverridesAPomsOtherOptionForTheSameSetting() {
    Options given = Options.NONE.with(Option.VERBOSE, "true").with(Option.MAX_FAILURES, "5");
    Map<String, String> pom = Map.of("quiet", "true", "fail-fast", "true", "jobs", "3");
    assertThat(BuildOptions.inPom(pom, given)).isEqualTo(Options.NONE.with(Option.JOBS, "3"));
  }
}
