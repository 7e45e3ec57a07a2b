package dev.isorun.internal.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The planner, with no JVM started. */
class PlanningTest extends FakeRunTestBase {
  @BeforeEach
  void script() {
    workers
        .test("CacheTest#loads", "passes")
        .test("CacheTest#evicts", "passes")
        .test("OrderedTest#one", "passes")
        .test("OrderedTest#two", "passes");
  }

  private List<List<String>> forks(String... configLines) throws IOException {
    return fake().plan(fake.request(configLines)).forks().stream().map(PlannedFork::ids).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1 1 2",
    "isolation = \"method\", 1 1 1 1",
    "isolation = \"class\", 2 2",
    "isolation = \"none\", 4"
  })
  void theIsolationDecidesWhatSharesAFork(String config, String sizes) throws IOException {
    assertThat(forks(config).stream().map(ids -> "" + ids.size()))
        .containsExactly(sizes.split(" "));
  }

  @Test
  void aTestRunsInEachConfigThatTakesItAndInEachCell() throws IOException {
    assertThat(
            forks(
                    "test = 'CacheTest'",
                    "matrix = ['K=1,2']",
                    "[[config]]",
                    "name = 'a'",
                    "test = '#loads'",
                    "[[config]]",
                    "name = 'b'",
                    "test = '#loads'")
                .stream()
                .flatMap(List::stream))
        .containsExactlyInAnyOrder(
            "CacheTest#evicts{K=1}",
            "CacheTest#evicts{K=2}",
            "CacheTest#loads@a{K=1}",
            "CacheTest#loads@a{K=2}",
            "CacheTest#loads@b{K=1}",
            "CacheTest#loads@b{K=2}");
  }

  @Test
  void anOverrideWinsOverTheTopLevelAndACellOverBoth() throws IOException {
    Plan plan =
        fake()
            .plan(
                fake.request(
                    "test = '#loads'",
                    "env = {A = 'top', B = 'top', C = 'top'}",
                    "matrix = ['C=cell']",
                    "[[override]]",
                    "env = {B = 'override', C = 'override'}"));

    assertThat(plan.forks().get(0).variant().env()).hasToString("{A=top, B=override, C=cell}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"smoke (fast)", "a@b", "x#y", "k{v", "odd[1]", "a,b", "!no", "p::q", "run *"})
  void aProgramIsSelectedByItsNameAsItIs(String name) throws IOException {
    assertThat(
            forks(
                "test = '" + name + "'",
                "[[program]]",
                "name = '" + name + "'",
                "command = 'true'",
                "[[program]]",
                "name = 'run b'",
                "command = 'true'"))
        .containsExactly(List.of(name));
  }

  @ParameterizedTest
  @CsvSource({
    "CahceTest, CacheTest",
    "CacheTest#laods, CacheTest#loads",
    "CahceTest#loads, CacheTest#loads"
  })
  void aMistypedNameSuggestsTheNearest(String typed, String meant) throws IOException {
    assertThat(forks("test = '" + typed + "'")).isEmpty();
    assertThat(fake.printed.toString(UTF_8)).contains("did you mean '" + meant + "'?");
  }

  @Test
  void aPlanOfOverAMillionTestsIsRefused() {
    IntStream.range(0, 200).forEach(i -> workers.test("WideTest#m" + i, "passes"));
    String values = "=0,1,2,3,4,5,6,7,8,9'";

    assertThatThrownBy(
            () ->
                forks(
                    "matrix = ['A"
                        + values
                        + ",'B"
                        + values
                        + ",'C"
                        + values
                        + ",'D"
                        + values
                        + "]"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("over 1,000,000 tests");
  }
}
