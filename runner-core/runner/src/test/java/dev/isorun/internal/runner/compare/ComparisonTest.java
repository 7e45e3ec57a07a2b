package dev.isorun.internal.runner.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.results.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  @TempDir Path directory;

  private static OwnCase own(
      String className, String method, String displayName, Status status, Integer... indices) {
    return new OwnCase(
        className + "#" + displayName,
        className,
        className,
        method,
        displayName,
        List.of(indices),
        status);
  }

  private List<String> differences(String cases, OwnCase... own) throws IOException {
    Files.writeString(
        directory.resolve("TEST-a.T.xml"), "<testsuite name='a.T'>" + cases + "</testsuite>");
    return new Comparison(List.of(own), Comparison.casesIn(directory)).differences();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a.T | p(int)[2]",
        "a.T | p{int}[2]",
        "a.T | p(int) 7",
        "a.T | [2] 7",
        "T | [2] 7",
        "A display name | p(int)[2]",
        "a.T | p[1]",
        "a.T | p[7](1)",
        "a.T | a.T.p()"
      })
  void knowsEachToolsNameForAnInvocation(String className, String name) throws IOException {
    assertThat(
            differences(
                "<testcase classname='%s' name='%s'/>".formatted(className, name),
                own("a.T", "p", "[2] 7", Status.PASSED, 2)))
        .isEmpty();
  }

  @Test
  void aKotlinNameMayHoldSpacesAndParentheses() throws IOException {
    assertThat(
            differences(
                """
                <testcase classname='a.T' name='adds (twice) @x(int, String)[2]'><failure/></testcase>
                <testcase classname='a.T' name='adds once{int}[2]'/>
                """,
                own("a.T", "adds once", "[2] 7", Status.PASSED, 2),
                own("a.T", "adds (twice) @x", "[2] 8", Status.PASSED, 2)))
        .containsExactly("differing  a.T#[2] 8: passed in isorun, failed in the build");
  }

  @Test
  void anObjectsAddressIsNoPartOfAName() throws IOException {
    assertThat(
            differences(
                "<testcase classname='a.T' name='refuses java.lang.Object@c6a6c1d'/>",
                own(
                    "a.T",
                    "refuses #input",
                    "refuses java.lang.Object@611df6e3",
                    Status.PASSED,
                    1)))
        .isEmpty();
  }

  @Test
  void namesWhatIsMissingExtraAndDiffering() throws IOException {
    assertThat(
            differences(
                """
                <testcase classname='a.T' name='onlyThere'/>
                <testcase classname='a.T' name='p(int)[1]'><failure/></testcase>
                <testcase classname='a.T' name='p(int)[2]'><flakyFailure/></testcase>
                """,
                own("a.T", "onlyHere", "onlyHere()", Status.PASSED),
                own("a.T", "empty", "empty()", Status.SKIPPED),
                new OwnCase(
                    "m::a.NoRows", "a.NoRows", "a.NoRows", "", "NoRows", List.of(), Status.PASSED),
                own("a.T", "p", "[1] x", Status.PASSED, 1),
                own("a.T", "p", "[2] y", Status.FAILED, 2)))
        .containsExactly(
            "missing    a.T#onlyThere: passed in the build",
            "extra      a.T#onlyHere(): passed in isorun",
            "differing  a.T#[1] x: passed in isorun, failed in the build",
            "differing  a.T#[2] y: failed in isorun, passed in the build");
  }

  @Test
  void aClassThatFailedAsAWholeStandsForItsFailedTestsOnly() throws IOException {
    String failedClass = "<testcase classname='a.T' name=''><error/></testcase>";

    assertThat(
            differences(
                failedClass,
                own("a.T", "a", "a()", Status.FAILED),
                own("a.T", "b", "b()", Status.FAILED)))
        .isEmpty();
    assertThat(differences(failedClass, own("a.T", "a", "a()", Status.PASSED))).hasSize(2);
  }

  @Test
  void aReportThatIsCutOffIsRefused() {
    assertThatThrownBy(() -> differences("<testcase>"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("TEST-a.T.xml is not well-formed");
  }
}
