package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.isorun.internal.runner.results.FindingsFile;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * What the first release wrote and offered keeps working. The files in {@code released/} came from
 * that release, with the machine's paths replaced, and must never change.
 */
class ReleasedIT {
  private static final Path GOLDEN = Isorun.ROOT.resolve("cli/src/test/resources/released");

  @TempDir Path directory;

  private Ran isorun(String... args) {
    return Isorun.in(directory).run(args);
  }

  private static String golden(String name) {
    return GOLDEN.resolve(name).toString();
  }

  @Test
  void everyOptionIsStillAccepted() throws IOException {
    Map<String, CommandLine> commands = Main.parser("", Invoker.ofProcess()).getSubcommands();

    assertThat(Files.readAllLines(GOLDEN.resolve("options.txt")))
        .hasSizeGreaterThan(300)
        .allMatch(
            line ->
                commands
                    .get(line.split(" ")[0])
                    .getCommandSpec()
                    .optionsMap()
                    .containsKey(line.split(" ")[1]));
  }

  @Test
  void everyPublicMemberIsStillThere() throws IOException {
    String classPath =
        Stream.of("runner-core/api", "tuning", "native-bindings")
            .map(module -> Isorun.ROOT.resolve(module + "/target/classes").toString())
            .collect(Collectors.joining(File.pathSeparator));
    Map<String, List<String>> members =
        Files.readAllLines(GOLDEN.resolve("members.txt")).stream()
            .map(line -> line.split(" ", 2))
            .collect(
                Collectors.groupingBy(
                    parts -> parts[0], Collectors.mapping(parts -> parts[1], Collectors.toList())));

    assertThat(members)
        .hasSizeGreaterThan(30)
        .allSatisfy(
            (type, expected) -> {
              StringWriter now = new StringWriter();
              PrintWriter out = new PrintWriter(now);
              ToolProvider.findFirst("javap")
                  .orElseThrow()
                  .run(out, out, "-protected", "-cp", classPath, type);
              // An abstract method may gain a default.
              assertThat(now.toString().replaceAll("default |abstract ", ""))
                  .contains(
                      expected.stream()
                          .map(member -> member.replaceAll("default |abstract ", ""))
                          .toList());
            });
  }

  @Test
  void resultsAndFindingsOpenWhole() throws IOException {
    isorun(
            "report",
            golden("results.json"),
            "--findings",
            golden("findings.json"),
            "--json",
            "again.json",
            "--markdown",
            "summary.md")
        .exitedWith(0);

    assertHolds(
        Ran.json(directory.resolve("again.json")), Ran.json(GOLDEN.resolve("results.json")), "");
    assertThat(directory.resolve("summary.md"))
        .content()
        .contains("LoaderTest#warmsUp", "Cache.ENTRIES");
    ByteArrayOutputStream findings = new ByteArrayOutputStream();
    FindingsFile.write(FindingsFile.read(GOLDEN.resolve("findings.json")), findings);
    assertHolds(
        new ObjectMapper().readTree(findings.toByteArray()),
        Ran.json(GOLDEN.resolve("findings.json")),
        "");
  }

  @Test
  void theConfigFilePlansTheSameTestsAndItsResultsCanBeRerun() throws IOException {
    Files.copy(GOLDEN.resolve("isorun.toml"), directory.resolve("isorun.toml"));
    Fixtures.copyTree(Fixtures.classes("hello"), directory.resolve("classes"));
    Path lib = Files.createDirectory(directory.resolve("lib"));
    for (String jar : Fixtures.jupiter().split(File.pathSeparator)) {
      Files.createSymbolicLink(lib.resolve(Path.of(jar).getFileName()), Path.of(jar));
    }

    assertThat(isorun("list").exitedWith(0).out())
        .isEqualTo(Isorun.read(GOLDEN.resolve("list.txt")));
    assertThat(isorun("rerun", "--results", golden("results.json")).exitedWith(1).verdicts())
        .containsExactly("smoke (fast){K=2} failed", "smoke (fast){K=<unset>,L=x\\,y} failed");
  }

  /** Every value of the old document is in the new one, which may have further fields. */
  private static void assertHolds(JsonNode now, JsonNode then, String path) {
    if (then.isObject()) {
      then.properties()
          .forEach(
              field ->
                  assertHolds(
                      now.path(field.getKey()), field.getValue(), path + "/" + field.getKey()));
    } else if (then.isArray()) {
      assertThat(now).as(path).hasSameSizeAs(then);
      IntStream.range(0, then.size())
          .forEach(i -> assertHolds(now.get(i), then.get(i), path + "/" + i));
    } else {
      assertThat(now).as(path).isEqualTo(then);
    }
  }
}
