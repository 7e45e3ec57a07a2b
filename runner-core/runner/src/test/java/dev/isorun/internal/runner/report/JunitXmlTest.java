package dev.isorun.internal.runner.report;

import static dev.isorun.internal.runner.results.Samples.NASTY;
import static dev.isorun.internal.runner.results.Samples.outcome;
import static dev.isorun.internal.runner.results.Samples.test;
import static dev.isorun.internal.runner.results.Status.CRASHED;
import static dev.isorun.internal.runner.results.Status.FAILED;
import static dev.isorun.internal.runner.results.Status.FLAKY;
import static dev.isorun.internal.runner.results.Status.NOT_RUN;
import static dev.isorun.internal.runner.results.Status.PASSED;
import static dev.isorun.internal.runner.results.Status.SKIPPED;
import static dev.isorun.internal.runner.results.Status.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Samples;
import dev.isorun.internal.runner.results.TestResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

class JunitXmlTest {
  private static final Outcome ASSERTED =
      outcome(FAILED, "1 != 2", "org.opentest4j.AssertionFailedError: 1 != 2\n\tat A.a", "first");
  private static final Outcome THREW =
      outcome(FAILED, null, "java.lang.NullPointerException\n\tat A.a", "second");

  @TempDir Path directory;

  @Test
  void countsEachStatusAsSurefireWould() throws Exception {
    Element suite =
        write(
            test("A#a[2]@c{K=v}", PASSED),
            test("A#b", null, ASSERTED),
            test("A#c", null, THREW),
            test("A#d", CRASHED),
            test("A#e", TIMED_OUT),
            test("A#f", SKIPPED),
            test("A#g", NOT_RUN));
    assertThat(text(suite, "concat(@tests, @failures, @errors, @skipped)")).isEqualTo("7132");
    assertThat(text(suite, "testcase[1]/@name")).isEqualTo("a[2]@c{K=v}");
    assertThat(text(suite, "testcase[1]/@time")).isEqualTo("0.012");
    assertThat(text(suite, "*/failure/@type")).isEqualTo("org.opentest4j.AssertionFailedError");
    assertThat(text(suite, "testcase[3]/error/@type")).isEqualTo("java.lang.NullPointerException");
    assertThat(text(suite, "testcase[5]/error/@type")).isEqualTo("timedOut");
    assertThat(text(suite, "testcase[7]/skipped/@message")).isEqualTo("not run");
  }

  @Test
  void attemptsComeInTheOrderOfTheSchema() throws Exception {
    TestResult base = test("A#flaky", FLAKY);
    Element suite =
        write(
            base.with(outcome(FLAKY, null, null, "ok"), List.of(THREW, ASSERTED), List.of()),
            test("A#never", FAILED).with(ASSERTED, List.of(THREW, THREW), List.of()));
    assertThat(children(suite, 0)).containsExactly("flakyFailure", "flakyError", "system-out");
    assertThat(children(suite, 1))
        .containsExactly("rerunFailure", "error", "rerunError", "system-out");
    assertThat(text(suite, "*/flakyFailure/stackTrace")).isEqualTo(ASSERTED.stackTrace());
    assertThat(text(suite, "*/flakyFailure/system-out")).isEqualTo("first");
    assertThat(text(suite, "concat(@tests, @failures, @errors)")).isEqualTo("201");
  }

  @Test
  void anyTextStaysVisible() throws Exception {
    Element suite = write(test("A#" + NASTY, null, outcome(FAILED, NASTY, NASTY, NASTY)));
    for (String path : List.of("*/@name", "*/failure/@message", "*/failure", "*/system-out")) {
      assertThat(text(suite, path)).isEqualTo("a\\u0000b\\u001B[31m\\uFFFE ]]> <b>&\"' \r\n\té😀");
    }
  }

  @Test
  void theSameClassInTwoModulesStaysApart() throws Exception {
    Element suite = write(test("x::A#a", PASSED), test("y::A#a", PASSED), test("y::B#b", PASSED));
    assertThat(text(suite, "concat(*[1]/@classname, *[2]/@classname, *[3]/@classname)"))
        .isEqualTo("x::Ay::AB");
  }

  @Test
  void writesOneFileForEachClass() throws Exception {
    Path reports = directory.resolve("reports");
    try (Journal journal =
        Samples.journal(
            directory,
            test("p.A#a", PASSED),
            test("p.A$In#a", PASSED),
            test("p.A@config", FAILED),
            test("p.a#a", PASSED),
            test("../m::p.A#a", PASSED))) {
      JunitXml.writePerClass(journal, reports);
    }
    assertThat(reports.toFile().list())
        .hasSize(4)
        .contains("TEST-p.A.xml", "TEST-p.A$In.xml", "TEST-.._m-p.A.xml");
    assertThat(text(parse(reports.resolve("TEST-p.A.xml")), "concat(@name, @tests, count(*))"))
        .isEqualTo("p.A22");
  }

  private Element write(TestResult... tests) throws Exception {
    try (Journal journal = Samples.journal(directory, tests)) {
      JunitXml.write(journal, directory.resolve("junit.xml"));
    }
    return parse(directory.resolve("junit.xml"));
  }

  private static Element parse(Path file) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(file.toFile())
        .getDocumentElement();
  }

  private static String text(Element suite, String path) throws Exception {
    return XPathFactory.newInstance().newXPath().evaluate(path, suite);
  }

  private static List<String> children(Element suite, int test) {
    List<String> names = new ArrayList<>();
    Node parent = suite.getElementsByTagName("testcase").item(test);
    for (Node child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child instanceof Element) {
        names.add(child.getNodeName());
      }
    }
    return names;
  }
}
