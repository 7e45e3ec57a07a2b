package dev.isorun.internal.runner.project.gradle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.runner.project.Facts;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.UnsupportedSettingException;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.worker.protocol.Message;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From the facts of a Test task to its module, with no Gradle. */
class GradleTaskTest {
  @TempDir Path root;
  private List<String> ignored = List.of();

  /** Each fact is {@code key=value}. */
  private TestModule module(String... facts) {
    Message task =
        Facts.section(facts)
            .with("tests", "test")
            .with("directory", root)
            .with("java", System.getProperty("java.home"));
    return GradleTask.toModule(BuildFacts.of(task).ignoring(ignored), root);
  }

  @Test
  void aForkCountIsKnownOnlyIfTheBuildStatesIt() {
    assertThat(module("maxParallelForks=1").forkCount()).isEqualTo(1);
    assertThat(module().forkCount()).isNull();
  }

  @Test
  void failuresAndTimeAreJudgedAsGradleWould() {
    String[] facts = {
      "retry.maxRetries=2",
      "retry.maxFailures=5",
      "retry.filter=a.BTest",
      "failFast=true",
      "ignoreFailures=true",
      "timeout=PT2M"
    };
    FailurePolicy policy = module(facts).policy();
    assertThat(policy.reruns()).isEqualTo(2);
    assertThat(policy.neverRerun()).containsExactly("a.BTest");
    assertThat(policy.flakeLimit()).isEqualTo(5);
    assertThat(policy.stopAfter()).isEqualTo(1);
    assertThat(policy.ignoresFailures()).isTrue();
    assertThat(policy.timeLimit()).hasMinutes(2);
    assertThat(policy.limitsEachJvm()).isFalse();
    assertThat(module("retry.failOnPassedAfterRetry=true").policy().flakeLimit()).isEqualTo(1);

    ignored =
        List.of(
            "retry.maxRetries",
            "retry.maxFailures",
            "retry.filter",
            "failFast",
            "ignoreFailures",
            "timeout");
    assertThat(module(facts).policy()).isEqualTo(module().policy());
  }

  @ParameterizedTest
  @CsvSource({"debug, a debugger", "dryRun, starts no test", "ofGradle12, does not know"})
  void settingThatCannotBeHonouredIsRefusedUntilItIsIgnored(String setting, String reason) {
    assertThatThrownBy(module("changed=jvmArgs", "changed=" + setting)::checkSupported)
        .isInstanceOf(UnsupportedSettingException.class)
        .hasMessageContainingAll(reason, "--ignore-setting " + setting);
    ignored = List.of(setting);
    assertThat(module("changed=jvmArgs", "changed=" + setting).unsupported()).isEmpty();
  }
}
