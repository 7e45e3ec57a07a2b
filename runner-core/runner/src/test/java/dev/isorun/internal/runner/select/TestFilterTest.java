package dev.isorun.internal.runner.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TestFilterTest {
  private static final IdScope ROOT = new IdScope(null, null, new TreeMap<>());

  private static TestInfo test(String className, String method, String suffix) {
    String id = className + "#" + TestId.escape(method, "") + suffix;
    return new TestInfo(id, "[engine:e]/[x:" + method + "]", className, method, method);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "FooTest | true",
        "Foo | false",
        "ooTest | false",
        "Foo* | true",
        "F?oTest#bar* | true",
        "FooTest#other+bar | true",
        "FooTest#other | false",
        "'#bar' | true",
        "com.example.* | true",
        "com.* | true",
        "org.* | false",
        "com/**/Foo*.java | true",
        "**/*Test.* | true",
        "com/example/ | true",
        "Other, FooTest | true",
        "*Test, !Foo* | false",
        "!Other | true",
        "%regex[.*Foo.*\\.class] | true",
        "%regex[.*Test\\..*#b.r] | true",
        "%regex[Foo.*] | false",
        "com.example.FooTest#bar(int, String) | true",
        "com.example.FooTest#bar() | false",
        "core::FooTest | false",
        ".::FooTest | true",
        "FooTest@simple | false",
        "com.example.FooTest.bar | true",
        "FooTest.bar(int, String) | true",
        "com.example.FooTest.other | false",
        "[engine:e]/[x:bar] | true"
      })
  void takesSurefiresPatternsAndIds(String pattern, boolean matches) {
    TestInfo test = test("com.example.FooTest", "bar", "(int,String)");

    assertThat(new TestFilter(List.of(pattern), List.of()).select(test, ROOT))
        .hasSize(matches ? 1 : 0);
  }

  @Test
  void aClassTakesItsNestedTestsButHasNoStaticNestedClassScanned() {
    TestFilter filter = new TestFilter(List.of("FooTest"), List.of());

    assertThat(filter.select(test("a.FooTest$Inner", "bar", ""), ROOT)).hasSize(1);
    assertThat(filter.namesClass("a.FooTest$Helper")).isFalse();
    assertThat(new TestFilter(List.of("FooTest$Inner#bar"), List.of()).namesClass("a.FooTest"))
        .isTrue();
  }

  @Test
  void indicesBeyondTheTestsOwnAskForInvocations() {
    TestFilter filter = new TestFilter(List.of("T#m[2][3]"), List.of());

    assertThat(filter.select(test("T", "m", ""), ROOT)).containsExactly(List.of(2, 3));
    assertThat(filter.select(test("T", "m", "[2]"), ROOT)).containsExactly(List.of(3));
    assertThat(filter.select(test("T", "m", "[1]"), ROOT)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"T#m(int", "T#m[0]", "T{A=1", "%regex[(]", "%regex[a"})
  void aMalformedPatternIsRefused(String pattern) {
    assertThatThrownBy(() -> new TestFilter(List.of(pattern), List.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(pattern);
  }

  @Test
  void anIdSelectsItsTestAndExactlyNoOther() {
    record Case(TestInfo test, IdScope scope) {
      String id() {
        return scope.id(test.id());
      }
    }
    Random random = new Random(4);
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      SortedMap<String, String> cell = new TreeMap<>();
      if (random.nextBoolean()) {
        cell.put("K", random.nextInt(4) == 0 ? null : word(random));
      }
      IdScope scope =
          new IdScope(
              random.nextBoolean() ? null : "m" + word(random) + "m",
              random.nextBoolean() ? null : word(random),
              cell);
      cases.add(
          new Case(test("a.T", word(random), random.nextBoolean() ? "" : "(int[],String)"), scope));
    }
    for (Case wanted : cases) {
      TestFilter loose = new TestFilter(List.of(wanted.id()), List.of());
      TestFilter exact =
          new TestFilter(
              List.of(), List.of(new Selection.RecordedTest(wanted.id(), "a.T", null)), List.of());
      assertThat(loose.select(wanted.test(), wanted.scope())).as(wanted.id()).hasSize(1);
      assertThat(
              cases.stream()
                  .filter(c -> !exact.select(c.test(), c.scope()).isEmpty())
                  .map(Case::id))
          .containsOnly(wanted.id());
    }
  }

  private static String word(Random random) {
    String alphabet = "ab \\#()[]@{},=:+*!<1";
    return random
        .ints(1 + random.nextInt(3), 0, alphabet.length())
        .mapToObj(at -> "" + alphabet.charAt(at))
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*Counting one* | true",
        "RunTest#Counting one, then (two) #2 | true",
        "'#Counting*' | true",
        "a.RunTest#Counting one, then (two) #2{K=v} | true",
        "Counting one, then (two) #2{K=w} | false",
        "OtherTest#Counting one* | false",
        "Counting three* | false"
      })
  void aTestWithNoMethodIsSelectedByItsDisplayName(String pattern, boolean matches) {
    String uid = "[engine:cucumber]/[scenario:3]";
    TestInfo scenario = new TestInfo(uid, uid, "a.RunTest", null, "Counting one, then (two) #2");
    TestFilter filter = new TestFilter(List.of(pattern), List.of());

    IdScope scope = new IdScope(null, null, new TreeMap<>(Map.of("K", "v")));
    assertThat(filter.select(scenario, scope)).hasSize(matches ? 1 : 0);
    assertThat(filter.unused(Set.copyOf(filter.matching(scenario, scope))).isEmpty())
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[engine:kotest]/[spec:a.Spec]/[test:is wrong@b.com]",
        "Spec#is wr*",
        "is wrong@b.com"
      })
  void aTestThatAppearsOnlyAsItsClassRunsIsPickedAfterwards(String pattern) {
    String spec = "[engine:kotest]/[spec:a.Spec]";
    TestFilter filter = new TestFilter(List.of(pattern), List.of());

    assertThat(filter.select(new TestInfo("a.Spec", spec, "a.Spec", null, "Spec"), ROOT))
        .hasSize(1);
    for (String name : List.of("is wrong@b.com", "is right")) {
      String uid = spec + "/[test:" + name + "]";
      assertThat(filter.takes(new TestInfo(uid, uid, "a.Spec", null, name), ROOT))
          .isEqualTo(name.startsWith("is wrong"));
    }
  }

  @Test
  void aSpockFeatureRunsForAnIterationOnlyIfItsNameCouldBeOne() {
    TestInfo feature =
        new TestInfo(
            "S#max of \\#a(Object)", "[engine:spock]/[feature:f]", "S", "max of #a", "max of #a");

    assertThat(new TestFilter(List.of("max of 5"), List.of()).select(feature, ROOT)).hasSize(1);
    assertThat(new TestFilter(List.of("min of 5", "*one basket*"), List.of()).select(feature, ROOT))
        .isEmpty();
  }
}
