package dev.isorun.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestNamesTest {
  private static final String PREFIX = TestNamesTest.class.getName() + "$";

  static class Parent {
    class Part {}

    class Hidden {}

    void overloaded(java.util.Date date) {}

    void overloaded(java.sql.Date date) {}
  }

  static class Child extends Parent {
    class Hidden {}
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[method:m()] | Child#m",
        "[method:m(int, %5BLjava.lang.String;, %5B%5BI, a.B$C)] | Child#m(int,String[],int[][],C)",
        "[method:overloaded(java.sql.Date)] | Child#overloaded(java.sql.Date)",
        "[method:a @b (c) #d()] | Child#a \\@b \\(c\\) \\#d",
        "[test-factory:m()]/[dynamic-container:#2]/[dynamic-test:#10] | Child#m[2][10]",
        "[class-template-invocation:#3]/[test-template:m()]/[test-template-invocation:#1] | Child#m[3][1]",
        "[nested-class:Hidden]/[method:m()] | Child$Hidden#m",
        "[fq-nested-class:~Parent$Part]/[method:m()] | Child$Part#m",
        "[fq-nested-class:~Parent$Hidden]/[method:m()] | Child$TestNamesTest$Parent$Hidden#m"
      })
  void jupitersUniqueIdsBecomeIds(String segments, String id) {
    String uniqueId = "[engine:junit-jupiter]/[class:~Child]/" + segments;

    assertThat(new TestNames().of(uniqueId.replace("~", PREFIX), null, null).id)
        .isEqualTo(PREFIX + id);
  }
}
