package dev.isorun.internal.runner.project.maven;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.Facts;
import dev.isorun.internal.runner.project.FailurePolicy;
import dev.isorun.internal.runner.project.RecordingLog;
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

class SurefireExecutionTest {
  @TempDir Path root;
  private final RecordingLog log = new RecordingLog();
  private List<String> ignored = List.of();

  /** Each setting is {@code key=value}, and overrides the one of a plain project. */
  private TestModule module(String... settings) {
    Message execution = Facts.section(settings);
    for (String key : List.of("directory", "basedir", "testClassesDirectory")) {
      execution.with(key, root);
    }
    execution
        .with("tests", "default-test")
        .with("version", "3.6.1")
        .with("java", System.getProperty("java.home"));
    return new SurefireExecution(BuildFacts.of(execution).ignoring(ignored), log)
        .toModule(root, List.of());
  }

  @Test
  void plainProjectGetsTheDefaults() {
    TestModule module = module();
    assertThat(module.name()).isNull();
    assertThat(module.jdk()).isNull();
    assertThat(module.forkCount()).isNull();
    assertThat(module.filter().classes()).isEmpty();
    assertThat(module.jvmArgs()).containsExactly("-ea");
    assertThat(log.warnings).isEmpty();
  }

  @Test
  void theBuildsThreadsShareItsTimeLimit() {
    assertThat(
            module(
                    "provider=JUnitCoreProvider",
                    "parallel=methods",
                    "threadCount=4",
                    "perCoreThreadCount=false")
                .policy()
                .threads())
        .isEqualTo(4);
    assertThat(module("provider=JUnitCoreProvider", "threadCount=4").policy().threads()).isOne();
  }

  @Test
  void argLineIsSplitOnce() {
    assertThat(
            module(
                    "enableAssertions=false",
                    "argLine=-Dx=\"a b\" -javaagent:\"d e/a.jar\" -Dn=${surefire.forkNumber}")
                .jvmArgs())
        .containsExactly("-Dx=a b", "-javaagent:d e/a.jar", "-Dn=${surefire.forkNumber}", "-da");
  }

  @Test
  void badSettingsAreNamed() {
    assertThatThrownBy(() -> module("argLine=-Dx='a"))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("argLine", "never closed");
    assertThatThrownBy(() -> module("forkCount=many")).hasMessageContainingAll("forkCount", "1.5C");
    assertThatThrownBy(() -> module("java=nowhere/bin/java"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("nowhere");
  }

  @Test
  void forkCountsAreAtLeastOne() {
    int cores = Runtime.getRuntime().availableProcessors();
    assertThat(module("forkCount=1.5C").forkCount()).isEqualTo(cores * 3 / 2);
    assertThat(module("forkCount=0").forkCount()).isEqualTo(1);
    assertThat(module("forkMode=always").forkPerClass()).isTrue();
  }

  @Test
  void theOlderForkPlaceholderIsFilledToo() {
    assertThat(module("property=port\t80${surefire.threadNumber}").systemProperties())
        .containsEntry("port", "80${surefire.forkNumber}");
  }

  @Test
  void withoutAForkTestsGetMavensOptionsInPlaceOfArgLine() {
    TestModule module =
        module("inMavensJvm=true", "mavenJvmArg=-Da=1", "argLine=-Db=2", "env=C\t3");
    assertThat(module.jvmArgs()).containsExactly("-ea", "-Da=1");
    assertThat(module.env()).isEmpty();
  }

  @Test
  void providerPropertiesAreRefusedOnlyWhereTheyWouldAct() {
    TestModule module =
        module(
            "providerProperty=parallelTestsTimeoutInSeconds\t5",
            "providerProperty=paralleltimeoutforced\t0.0",
            "providerProperty=junit\tfalse",
            "providerProperty=mixed\ttrue",
            "providerProperty=listener\ta.Listener",
            "providerProperty=readByNoProvider\t1");

    assertThat(module.unsupported()).containsOnlyKeys("parallelTestsTimeoutInSeconds", "mixed");
    assertThat(module("version=3.7.0", "providerProperty=new\t1").unsupported())
        .containsOnlyKeys("new");
  }

  @Test
  void namedTestsSetSuiteFilesAside() {
    String[] suite = {provider("TestNGProvider"), "class=a.ATest", "suiteXmlFiles=a.xml", "test="};
    assertThat(module(suite).hasSuiteFiles()).isTrue();
    assertThat(module(suite).filter().classes()).isEmpty();
    suite[3] = "specificTests=**/ATest";
    assertThat(module(suite).hasSuiteFiles()).isFalse();
    assertThat(module(suite).filter().classes()).containsExactly("a.ATest");
  }

  private static String provider(String name) {
    return "provider=org.apache.maven.surefire.any." + name;
  }

  @ParameterizedTest
  @CsvSource({
    "JUnitPlatformProvider, dependency=junit, junit-vintage testng",
    "JUnitPlatformProvider, pluginJar=/m/junit-vintage-engine-5.jar, testng",
    "JUnitPlatformProvider, dependency=testng-engine, junit-vintage",
    "TestNGProvider, dependency=junit, ''",
    "TestNGProvider, suiteXmlFiles=a.xml, junit-vintage",
    "JUnit4Provider, dependency=testng, testng"
  })
  void enginesFollowTheProvider(String provider, String fact, String excluded) {
    assertThat(String.join(" ", module(provider(provider), fact).filter().excludeEngines()))
        .isEqualTo(excluded);
  }

  @ParameterizedTest
  @CsvSource({
    "provider=org.example.Own, org.example.Own",
    "changed=debugForkedProcess, debugForkedProcess",
    "changed=parallelTestsTimeoutInSeconds, parallelTestsTimeoutInSeconds",
    "changed=ofALaterRelease, ofALaterRelease",
    "runOrder=byMoon, runOrder",
    "argLine=-Da=1 @{argLine}, @{argLine}",
    "argLine=-agentlib:jdwp=address=8000, jdwp"
  })
  void whatCannotBeHonouredStopsTheRunUnlessItIsSetAside(String fact, String setting) {
    assertThatThrownBy(module(fact)::checkSupported)
        .isInstanceOf(UnsupportedSettingException.class)
        .hasMessageContainingAll("cannot honour " + setting, "--ignore-setting");
    ignored = List.of(setting);
    assertThat(module(fact, "changed=parallel", "changed=groups").unsupported()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "JUnitPlatformProvider, 2.22.2, 0, TESTS",
    "JUnitPlatformProvider, 3.0.0-M3, 0, TESTS",
    "JUnitPlatformProvider, 3.5.4, 2, TESTS",
    "JUnitPlatformProvider, 3.5.5, 2, NESTED_SET_UPS",
    "JUnitPlatformProvider, 3.6.1, 2, CLASS_SET_UPS",
    "JUnit4Provider, 2.22.2, 2, TESTS",
    "JUnit4Provider, 3.5.5, 2, TESTS",
    "TestNGProvider, 3.5.4, 0, TESTS"
  })
  void rerunsFollowTheProviderAndTheRelease(
      String provider, String version, int reruns, FailurePolicy.Forgiven forgiven) {
    FailurePolicy policy =
        module(provider(provider), "version=" + version, "rerunFailingTestsCount=2").policy();
    assertThat(policy.reruns()).isEqualTo(reruns);
    assertThat(policy.forgiven()).isEqualTo(forgiven);
  }

  @Test
  void limitsAreHonouredUnlessSetAside() {
    String[] limits = {
      "forkedProcessTimeoutInSeconds=8",
      "forkedProcessExitTimeoutInSeconds=60",
      "testFailureIgnore=true"
    };
    FailurePolicy policy = module(limits).policy();
    assertThat(policy.timeLimit()).hasSeconds(8);
    assertThat(policy.exitLimit()).hasSeconds(60);
    assertThat(policy.ignoresFailures()).isTrue();
    ignored = List.of("testFailureIgnore");
    assertThat(module(limits).policy().ignoresFailures()).isFalse();
  }

  @Test
  void testsThatCanTellGetSurefiresSingleFork() {
    assertThat(module("runOrder=alphabetical").forkCount()).isEqualTo(1);
    assertThat(module("property=schema\ttest${surefire.forkNumber}").forkCount()).isEqualTo(1);
    assertThat(module("runOrder=alphabetical", "forkCount=3").forkCount()).isEqualTo(3);
  }
}
