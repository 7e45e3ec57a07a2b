package dev.isorun.internal.runner.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GradleTaskTest {
  @ParameterizedTest
  @CsvSource({
    "FooTest, a.b.FooTest.run, true",
    "FooTest, a.b.MyFooTest.run, false",
    "FooTest, a.FooTest$Inner.run, true",
    "FooTest.run*, FooTest.running, true",
    "a.b.*, a.b.c.FooTest.run, true",
    "a.b, a.b.FooTest.run, false",
    "*IT, a.FooIT.run, true",
    "a.FooTest.run, a.FooTest.runs, false"
  })
  void filtersMatchAsInGradle(String pattern, String test, boolean matches) {
    assertThat(test.matches(GradleTask.nameRegex(List.of(pattern), List.of()))).isEqualTo(matches);
    assertThat(test.matches(GradleTask.nameRegex(List.of(), List.of(pattern))))
        .isNotEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "a/**, a/b/C.class, true",
    "a/, x/a/C.class, false",
    "**/*Test.class, FooTest.class, true",
    "*Test*, a/FooTest.class, false",
    "**/A$?.class, a/A$1.class, true"
  })
  void pathPatternsStartAtTheRoot(String pattern, String file, boolean matches) {
    String converted = GradleTask.classPatterns(List.of(pattern)).get(0);
    assertThat(file.matches(converted.substring("%regex[".length(), converted.length() - 1)))
        .isEqualTo(matches);
  }
}
