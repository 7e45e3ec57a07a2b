package dev.isorun.internal.runner.order.foreign;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForeignRunTest {
  private final Random random = new Random(5);
  @TempDir Path directory;

  private static Target test(String id) {
    String[] parts = id.split("#");
    return new Target(
        new TestInfo(id, null, parts[0], parts[1], id), parts[0].split("\\$")[0], null);
  }

  private static RecoveredOrder recover(List<String> suite, String subject, Path... sources) {
    return RecoveredOrder.of(
        ForeignRun.read(List.of(sources)),
        suite.stream().map(ForeignRunTest::test).toList(),
        test(subject),
        test -> test.test().id());
  }

  private static List<String> ids(RecoveredOrder order) {
    return order.before().stream().map(test -> test.test().id()).toList();
  }

  private String anyOf(String... texts) {
    return texts[random.nextInt(texts.length)];
  }

  private <T> List<T> shuffled(Stream<T> items) {
    List<T> list = new ArrayList<>(items.toList());
    Collections.shuffle(list, random);
    return list;
  }

  private Path report(String name, String attributes, String jvm, List<String> methods)
      throws IOException {
    StringBuilder xml = new StringBuilder("<testsuite name='%s' %s>".formatted(name, attributes));
    xml.append(
        "<properties><property name='sun.java.command' value='%s'/></properties>".formatted(jvm));
    for (String method : methods) {
      String suffix = anyOf("", "()", "(int)[1]", "[0: a &lt; b]", "{String}[2]");
      xml.append("<testcase classname='%s' name='%s'/>".formatted(name, method + suffix));
    }
    return Files.writeString(directory.resolve("TEST-" + name + ".xml"), xml + "</testsuite>");
  }

  @Test
  void aLogGivesItsClassesWhateverCiAndTheTestsAdd() throws IOException {
    for (int round = 0; round < 100; round++) {
      List<String> classes =
          shuffled(IntStream.range(0, 8).mapToObj(i -> "a.b.Größe" + i + "Test"));
      String prefix = anyOf("", "2026-01-02T03:04:05.678Z ", "[12:00:01] ", "build\tRun mvn\t");
      String level = anyOf("", "[INFO] ", "[\033[1;34mINFO\033[m] ");
      String end = anyOf("\n", "\r\n");
      StringBuilder log = new StringBuilder();
      for (String name : classes) {
        log.append(
            prefix
                + level
                + "Running "
                + anyOf(name, name.replace("b.", "b.\033[1m") + "\033[m")
                + end);
        log.append(
            prefix
                + anyOf("", "Running the migration", "Running migrations", "Running...", "\0\377")
                + end);
        log.append(prefix + level + "Tests run: 2, Failures: 0 -- in " + name + end);
      }

      ForeignRun run = ForeignRun.read(List.of(Files.writeString(directory.resolve("log"), log)));

      assertThat(run.classes()).map(ForeignRun.RanClass::name).isEqualTo(classes);
      assertThat(run.gaps()).noneMatch(gap -> gap.contains("side by side"));
    }
  }

  @Test
  void aLogAloneSaysWhatItCannotTell() throws IOException {
    Path log =
        Files.writeString(
            directory.resolve("log"),
            """
            Java version: 21.0.4, vendor: Acme, Inc., runtime: /opt/jdk
            Default locale: tr_TR, platform encoding: UTF-8
            [INFO] Running p.GoneTest
            [INFO] Running p.BTest
            [INFO] Running p.ATest
            [INFO] Running p.CTest
            """);
    ForeignRun run = ForeignRun.read(List.of(log));
    RecoveredOrder order =
        recover(
            List.of("p.ATest#a", "p.ATest#b", "p.ATest#c", "p.BTest$In#x", "p.CTest#x"),
            "p.ATest#b",
            log);

    assertThat(ids(order)).containsExactly("p.BTest$In#x", "p.ATest#a");
    assertThat(order.notes()).singleElement().asString().contains("p.GoneTest ran there");
    assertThat(String.join("\n", run.gaps())).contains("the order of methods", "side by side");
    assertThat(
            JvmDifferences.between(
                run,
                Map.of(
                    "java.version",
                    "17.0.1",
                    "java.vendor",
                    "Acme, Inc.",
                    "user.language",
                    "tr",
                    "file.encoding",
                    "UTF-8")))
        .containsExactly(
            "java.version   21.0.4 there, 17.0.1 here", "user.country   TR there, unset here");
  }

  @Test
  void reportsGiveTheOrderOfTheSubjectsOwnJvm() throws IOException {
    List<String> suite =
        IntStream.range(0, 24).mapToObj(i -> "p.C" + i / 4 + "Test#m" + i % 4).toList();
    for (int round = 0; round < 50; round++) {
      List<List<String>> jvms = List.of(new ArrayList<>(), new ArrayList<>());
      Instant time = Instant.parse("2026-01-01T00:00:00Z");
      for (String name : shuffled(IntStream.range(0, 6).mapToObj(i -> "p.C" + i + "Test"))) {
        List<String> methods = shuffled(Stream.of("m0", "m1", "m2", "m3"));
        int jvm = random.nextInt(2);
        methods.forEach(method -> jvms.get(jvm).add(name + "#" + method));
        time = time.plusMillis(1 + random.nextInt(2000));
        boolean stamped = round % 2 == 0;
        Path file = report(name, stamped ? "timestamp='" + time + "'" : "", "run" + jvm, methods);
        Files.setLastModifiedTime(file, FileTime.from(stamped ? Instant.EPOCH : time));
      }
      String subject = suite.get(random.nextInt(suite.size()));
      List<String> own = jvms.get(jvms.get(0).contains(subject) ? 0 : 1);

      assertThat(ids(recover(suite, subject, directory)))
          .isEqualTo(own.subList(0, own.indexOf(subject)));
    }
  }

  @Test
  void reportsWithOneTimeAskForTheLogWhichThenDecides() throws IOException {
    for (String name : List.of("p.ATest", "p.BTest")) {
      Files.setLastModifiedTime(report(name, "", "one", List.of("m")), FileTime.fromMillis(0));
    }
    Path log = Files.writeString(directory.resolve("log"), "Running p.BTest\nRunning p.ATest\n");
    List<String> suite = List.of("p.ATest#m", "p.BTest#m", "p.NewTest#m");

    assertThat(ForeignRun.read(List.of(directory)).gaps().get(0))
        .startsWith("not recovered: the order of classes");
    assertThat(ids(recover(suite, "p.ATest#m", directory, log))).containsExactly("p.BTest#m");
    assertThat(recover(suite, "p.NewTest#m", directory).notes())
        .containsExactly("not recovered: that run does not have this test");
  }

  @Test
  void aReportThatIsCutAnywhereGivesAPrefixOrAClearRefusal() throws IOException {
    Path file = report("p.ATest", "", "one", List.of("a", "b", "c"));
    String whole = Files.readString(file);
    List<String> all = List.of("p.ATest#a", "p.ATest#b", "p.ATest#c");
    for (int length = 0; length <= whole.length(); length++) {
      Files.writeString(file, whole.substring(0, length));
      if (length <= whole.indexOf('>')) {
        assertThatThrownBy(() -> ForeignRun.read(List.of(file)))
            .isInstanceOf(UsageException.class)
            .hasMessageContaining("is not a Surefire report");
      } else {
        int complete = whole.substring(0, length).split("/>", -1).length - 2;
        assertThat(ForeignRun.read(List.of(file)).classes().get(0).methods())
            .isEqualTo(all.subList(0, Math.max(0, complete)));
      }
    }
  }

  @Test
  void oneEmptyReportDoesNotSpoilItsDirectory() throws IOException {
    report("p.ATest", "", "one", List.of("a", "b"));
    Files.writeString(directory.resolve("TEST-p.CrashedTest.xml"), "");

    assertThat(ids(recover(List.of("p.ATest#a", "p.ATest#b"), "p.ATest#b", directory)))
        .containsExactly("p.ATest#a");
    assertThat(ForeignRun.read(List.of(directory)).gaps())
        .anyMatch(gap -> gap.contains("TEST-p.CrashedTest.xml"));
  }

  @Test
  void whatIsNoRunIsRefused() throws IOException {
    Path quiet = Files.writeString(directory.resolve("log"), "[ERROR] There are test failures.\n");

    assertThatThrownBy(() -> ForeignRun.read(List.of(quiet))).hasMessageContaining("without -q");
    assertThatThrownBy(() -> ForeignRun.read(List.of(directory)))
        .hasMessageContaining("holds no TEST-*.xml");
  }
}
