package dev.isorun.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.isorun.internal.fork.base.ShellWords;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the tests of repro, bisect and audit share. */
final class Polluted {

  private Polluted() {}

  /** Makes a directory a project of the order-dependent Jupiter tests. */
  static Isorun in(Path directory) {
    return in(directory, Fixtures.classPath("polluted"));
  }

  /** As {@link #in(Path)}, with JUnit 3 and 4 tests beside them. */
  static Isorun withJunit4(Path directory) {
    Path bundled = Isorun.ROOT.resolve("cli/target/classes/isorun/bundled");
    String jars =
        String.join(
            File.pathSeparator,
            Fixtures.classPath("polluted"),
            bundled.resolve("frameworks/junit-4.13.2.jar").toString(),
            bundled.resolve("frameworks/hamcrest-core-1.3.jar").toString(),
            bundled.resolve("suites/isorun-api.jar").toString());
    return in(directory, Fixtures.classes("polluted-junit4", jars) + File.pathSeparator + jars);
  }

  private static Isorun in(Path directory, String classPath) {
    try {
      Files.writeString(directory.resolve("isorun.toml"), "class-path = '" + classPath + "'\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Isorun.in(directory);
  }

  /** Runs a printed line in a shell that knows the command {@code isorun}. */
  static Ran paste(Isorun isorun, String line) {
    String script = "isorun() { %s \"$@\"; }\n".formatted(ShellWords.join(Isorun.runnerCommand()));
    return isorun.startCommand(List.of("sh", "-c", script + line)).await();
  }

  /** The findings in a file, which has to meet its schema. */
  static JsonNode findings(Path file) {
    assertThat(
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(Isorun.read(Isorun.ROOT.resolve("docs/findings.schema.json")))
                .validate(Isorun.read(file), InputFormat.JSON))
        .isEmpty();
    return Ran.json(file).get("findings");
  }

  /** One {@code kind test [culprits]} for each finding, less the packages. */
  static List<String> verdicts(JsonNode findings) {
    List<String> lines = new ArrayList<>();
    for (JsonNode finding : findings) {
      String line =
          "%s %s %s".formatted(finding.get("kind"), finding.get("test"), finding.get("culprits"));
      lines.add(line.replaceAll("\"|polluted\\.\\w+\\.", ""));
    }
    return lines;
  }

  /** One {@code name path before -> after confirmation} for each piece of state. */
  static List<String> state(JsonNode finding) {
    List<String> lines = new ArrayList<>();
    for (JsonNode state : finding.get("state")) {
      lines.add(
          String.join(
              " ",
              state.get("name").asText().replaceFirst("^polluted\\.\\w+\\.", ""),
              state.get("path").asText("-"),
              state.get("before").asText(),
              "->",
              state.get("after").asText(),
              state.get("confirmation").asText()));
    }
    return lines;
  }
}
