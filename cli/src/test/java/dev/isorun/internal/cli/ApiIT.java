package dev.isorun.internal.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** The same annotated tests under isorun and under plain Surefire. */
class ApiIT {
  private static final String MALFORMED = "@Env(\"NO_EQUALS_SIGN\") is malformed: write NAME=value";
  private static final String TWINS = "twins gives the duplicate config name 'same': rename one";

  @TempDir Path temp;

  @Test
  void theExamplePassesUnderBothRunners() throws Exception {
    Path project = project("api-example");

    mavenTest(project).exitedWith(0);
    assertThat(outcomes(surefireCases(project))).hasSize(10).allMatch(o -> o.endsWith(" passed"));

    Ran ran = Isorun.in(project).run("run").exitedWith(0);
    assertThat(ran.verdicts())
        .containsExactly(
            "AnnotationsTest#anyProtocol{PROTO=<unset>} passed",
            "AnnotationsTest#anyProtocol{PROTO=LL128} passed",
            "AnnotationsTest#invocationsShareTheirJvm(int)[1] passed",
            "AnnotationsTest#invocationsShareTheirJvm(int)[2] passed",
            "AnnotationsTest#methodWins passed",
            "AnnotationsTest#takesTheClassEnvironment passed",
            "AnnotationsTest$Inner#inherits passed",
            "ConfigsTest#fromAnyCode passed",
            "ConfigsTest#protocols@LL passed",
            "ConfigsTest#protocols@Simple passed");
    assertThat(ran.distinctPids()).isEqualTo(9);
  }

  @Test
  void underSurefireAForksOutcomeIsTheTestsOwn() throws Exception {
    Path project = project("api-faults");

    Ran ran = mavenTest(project).exitedWith(1);

    Map<String, Element> cases = surefireCases(project);
    assertThat(outcomes(cases))
        .containsExactly(
            "disabled skipped",
            "exits failure",
            "fails failure",
            "hangs failure",
            "malformed error",
            "mixed@bad [1] failure",
            "mixed@good[2] passed",
            "plain passed",
            "resumes(int)[1] passed",
            "resumes(int)[2] failure",
            "resumes(int)[3] failure",
            "secretAxis(){MY_TOKEN=***1}[1] passed",
            "secretAxis(){MY_TOKEN=***2}[2] failure",
            "skips skipped",
            "twins error");
    assertThat(cases.get("fails").getTextContent())
        .contains("AssertionFailedError: expected: <wanted> but was: <got>")
        .contains("at example.FaultsTest.fails(FaultsTest.java:")
        .contains("said before failing", "warned before failing");
    assertThat(cases.get("skips").getTextContent()).contains("no GPU here");
    assertThat(cases.get("exits").getTextContent()).contains("System.exit(0) ended the JVM");
    assertThat(cases.get("hangs").getTextContent()).contains("example.FaultsTest.hangs(");
    assertThat(cases.get("resumes(int)[3]").getTextContent())
        .contains("cannot travel", "at example.MixedTest.resumes(");
    assertThat(cases.get("malformed").getTextContent()).contains(MALFORMED);
    assertThat(cases.get("twins").getTextContent()).contains(TWINS);
    assertThat(ran.out()).doesNotContain("hunter2");
    assertThat(ran.out().substring(ran.out().indexOf("Results:")))
        .contains("timed out after 2s")
        .doesNotContain("\tat ");
    assertThat(forksThatSetUpOnce(project)).hasSize(4);
  }

  @Test
  void underIsorunNothingForksTwice() throws IOException {
    Ran ran =
        Isorun.in(temp)
            .run("run", "--class-path", Fixtures.classPathWithApi("api-faults"))
            .exitedWith(1);

    assertThat(ran.verdicts())
        .containsExactly(
            "BadConfigsTest#mixed@bad \\[1\\] failed",
            "BadConfigsTest#mixed@good passed",
            "BadConfigsTest#twins failed",
            "FaultsTest#exits crashed",
            "FaultsTest#fails failed",
            "FaultsTest#hangs timedOut",
            "FaultsTest#malformed failed",
            "FaultsTest#skips skipped",
            "MixedTest#disabled skipped",
            "MixedTest#plain passed",
            "MixedTest#resumes(int)[1] passed",
            "MixedTest#resumes(int)[2] crashed",
            "MixedTest#resumes(int)[3] failed",
            "MixedTest#secretAxis{MY_TOKEN=***1} passed",
            "MixedTest#secretAxis{MY_TOKEN=***2} failed");
    assertThat(ran.out() + ran.err()).contains(MALFORMED, TWINS).doesNotContain("hunter2");
    assertThat(ran.results().toString()).doesNotContain("hunter2");
    assertThat(forksThatSetUpOnce(temp))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("exits", "fails", "hangs", "skips")
                .map(name -> ran.test("FaultsTest#" + name).get("pid").asText())
                .toList());
  }

  @Test
  void aCellCanChangeTheConfigsAndATestCanFixAnAxis() {
    Ran ran = onPlans("-t", "CellsTest", "--matrix", "MODE=a,b").exitedWith(0);

    assertThat(ran.verdicts())
        .containsExactly(
            "CellsTest#byCell@only-a{MODE=a} passed",
            "CellsTest#byCell@only-b{MODE=b} passed",
            "CellsTest#fixesTheAxis passed");
  }

  @Test
  void annotatedTestsLeaveTheJvmThatTheirClassShares() {
    Ran ran = onPlans("-t", "AnnotatedTest", "-t", "SharedStateTest", "--isolation", "class");

    assertThat(ran.exitedWith(0).tests()).hasSize(6);
    assertThat(ran.distinctPids()).isEqualTo(5);
    assertThat(ran.test("AnnotatedTest#plain").get("pid"))
        .isEqualTo(ran.test("AnnotatedTest#alsoPlain").get("pid"));
  }

  private Ran onPlans(String... args) {
    List<String> all =
        new ArrayList<>(List.of("run", "--class-path", Fixtures.classPathWithApi("api-plans")));
    all.addAll(List.of(args));
    return Isorun.in(temp).run(all.toArray(String[]::new));
  }

  private Path project(String fixture) throws IOException {
    Path project = Fixtures.copy(fixture, temp.resolve("a space"));
    Path pom = project.resolve("pom.xml");
    Files.writeString(
        pom, Files.readString(pom).replace("${project.basedir}/../..", Isorun.ROOT.toString()));
    return project;
  }

  private static Ran mavenTest(Path project) {
    return Isorun.in(project)
        .startCommand(List.of("mvn", "-B", "test", "-DargLine=-XX:TieredStopAtLevel=1"))
        .await();
  }

  private static Map<String, Element> surefireCases(Path project) throws Exception {
    Map<String, Element> cases = new TreeMap<>();
    try (Stream<Path> files = Files.list(project.resolve("target/surefire-reports"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".xml")).toList()) {
        NodeList found =
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(file.toFile())
                .getElementsByTagName("testcase");
        for (int i = 0; i < found.getLength(); i++) {
          Element each = (Element) found.item(i);
          assertThat(cases.put(each.getAttribute("name"), each)).as("a second result").isNull();
        }
      }
    }
    return cases;
  }

  private static List<String> outcomes(Map<String, Element> cases) {
    return cases.entrySet().stream()
        .map(
            each ->
                each.getKey()
                    + " "
                    + Stream.of("failure", "error", "skipped")
                        .filter(tag -> each.getValue().getElementsByTagName(tag).getLength() > 0)
                        .findFirst()
                        .orElse("passed"))
        .toList();
  }

  /** The pids of the JVMs that ran any of FaultsTest's code, each of which ran all of it once. */
  private static List<String> forksThatSetUpOnce(Path directory) throws IOException {
    Map<String, List<String>> events =
        Files.readAllLines(directory.resolve("events.txt")).stream()
            .map(line -> line.split(" "))
            .collect(groupingBy(words -> words[1], mapping(words -> words[0], toList())));
    assertThat(events.values())
        .containsOnly(List.of("static", "beforeAll", "extension", "beforeEach"));
    return List.copyOf(events.keySet());
  }
}
