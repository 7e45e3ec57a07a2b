package dev.isorun.internal.runner.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.SetupException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurefireExecutionTest {
  @TempDir Path root;
  private final RecordingLog log = new RecordingLog();

  /** Each setting is {@code key=value}, and overrides the one of a plain project. */
  private TestModule module(String... settings) {
    StringBuilder text = new StringBuilder();
    for (String setting : settings) {
      text.append(setting.replaceFirst("=", "\t")).append('\n');
    }
    for (String key : List.of("directory", "basedir", "testClassesDirectory")) {
      text.append(BuildFacts.line(key, root.toString()));
    }
    text.append("tests\tdefault-test\nversion\t3.6.1\n");
    text.append(BuildFacts.line("java", System.getProperty("java.home")));
    return new SurefireExecution(BuildFacts.parse(text.toString()), log).toModule(root);
  }

  @Test
  void plainProjectGetsTheDefaults() {
    TestModule module = module();
    assertThat(module.name()).isNull();
    assertThat(module.jdk()).isNull();
    assertThat(module.forkCount()).isNull();
    assertThat(module.filter()).isEqualTo(BuildFilter.SUREFIRE_DEFAULTS);
    assertThat(module.jvmArgs()).containsExactly("-ea");
    assertThat(log.warnings).isEmpty();
  }

  @Test
  void argLineIsSplitOnceAndLosesUndefinedProperties() {
    assertThat(
            module(
                    "enableAssertions=false",
                    "argLine=${jacoco} -Dx=\"a b\" -javaagent:\"d e/a.jar\" -Dn=${surefire.forkNumber}")
                .jvmArgs())
        .containsExactly("-Dx=a b", "-javaagent:d e/a.jar", "-Dn=${surefire.forkNumber}");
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
  void testReplacesIncludesAndExcludes() {
    BuildFilter filter = module("test=A,B#c", "includes=X", "excludes=Y").filter();
    assertThat(filter.includes()).containsExactly("A,B#c");
    assertThat(filter.excludes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "a, b,;a | b",
        "a.B.class AND NOT a.C.class;a.B & !a.C",
        "a && (b || !c);a & (b | !c)",
        "fast & !slow;fast & !slow",
        "android or nothing;android | nothing"
      })
  void groupsBecomeTagExpressions(String groups, String expression) {
    assertThat(module("groups=" + groups).filter().includeTags()).containsExactly(expression);
  }

  @ParameterizedTest
  @CsvSource({
    "3.6.1, junit-platform-commons junit-jupiter-api junit-jupiter-engine junit testng, ''",
    "3.5.2, junit-platform-commons junit-jupiter-api junit-jupiter-engine junit testng, junit-vintage testng",
    "3.5.2, junit-platform-commons junit-jupiter-api junit, ''",
    "2.22.2, junit-platform-commons junit-jupiter-engine junit-vintage-engine junit, ''",
    "2.12.4, junit-platform-commons junit-jupiter-engine junit, junit-jupiter",
    "3.2.5, testng junit, ''"
  })
  void enginesFollowTheProvider(String version, String dependencies, String excluded) {
    String all =
        "version=" + version + "\ndependency\t" + dependencies.replace(" ", "\ndependency\t");
    assertThat(String.join(" ", module(all).filter().excludeEngines())).isEqualTo(excluded);
  }

  @Test
  void eachIgnoredSettingGetsOneWarning() {
    module(
        "suiteXmlFiles=a.xml",
        "suiteXmlFiles=b.xml",
        "rerunFailingTestsCount=2",
        "runOrder=filesystem");
    assertThat(log.warnings)
        .satisfiesExactly(
            first -> assertThat(first).contains("suiteXmlFiles"),
            second -> assertThat(second).contains("rerunFailingTestsCount", "--retries"));
  }
}
