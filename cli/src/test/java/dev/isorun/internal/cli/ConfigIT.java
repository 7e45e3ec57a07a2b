package dev.isorun.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.isorun.internal.fork.base.NativeText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The config file, environment files and matrices, from the command line into the forks. */
class ConfigIT {
  @TempDir Path directory;

  private void write(String name, String text) throws IOException {
    Files.writeString(directory.resolve(name), text);
  }

  private static String printed(Ran ran, String id) {
    return ran.test(id).get("stdout").asText();
  }

  @Test
  void configsOverridesAndProgramsGetTheirOwnVariables() throws IOException {
    write(
        "isorun.toml",
        """
        [env]
        MODE = "top"

        [[override]]
        test = "SharingTest"
        isolation = "class"

        [[config]]
        name = "empty"
        test = "PrintsTest"
        env = { MODE = "a", X = "" }

        [[config]]
        name = "unset"
        test = "PrintsTest"
        unset-env = ["X"]

        [[config]]
        name = "spaced"
        test = "PrintsTest"
        env = { MODE = "b", X = "a=b c" }
        clear-env = true

        [[program]]
        name = "main"
        main = "example.PrintsTest"

        [[program]]
        name = "no-gpu"
        command = ["sh", "-c", "exit 77"]
        """);
    Isorun isorun = Isorun.in(directory).env("X", "inherited").env("Y", "inherited");

    Ran ran = isorun.on("configured", "run", "--exclude", "ProtocolTest").exitedWith(0);

    assertThat(ran.verdicts())
        .containsExactly(
            "PrintsTest#prints@empty passed",
            "PrintsTest#prints@spaced passed",
            "PrintsTest#prints@unset passed",
            "SharingTest#first passed",
            "SharingTest#second passed",
            "main passed",
            "no-gpu skipped");
    assertThat(printed(ran, "PrintsTest#prints@empty"))
        .contains("static=a\n", "child=a\n", "X=[]\n", "Y=[inherited]\n");
    assertThat(printed(ran, "PrintsTest#prints@unset"))
        .contains("static=top\n", "child=top\n")
        .doesNotContain("X=");
    assertThat(printed(ran, "PrintsTest#prints@spaced"))
        .contains("static=b\n", "child=b\n", "X=[a=b c]\n")
        .doesNotContain("Y=");
    assertThat(printed(ran, "main")).contains("static=top\n", "X=[inherited]\n");
    assertThat(ran.test("SharingTest#first").get("pid"))
        .isEqualTo(ran.test("SharingTest#second").get("pid"));

    Ran one = isorun.on("configured", "run", "--config", "unset", "--unset-env", "Y").exitedWith(0);
    assertThat(one.verdicts()).containsExactly("PrintsTest#prints@unset passed");
    assertThat(printed(one, "PrintsTest#prints@unset")).doesNotContain("Y=");

    Ran strict = isorun.on("configured", "run", "-t", "no-gpu", "--fail-on-skip").exitedWith(1);
    assertThat(strict.out() + strict.err()).contains("--fail-on-skip: 1 skipped");
  }

  @Test
  void oddValuesArriveUnchanged() throws IOException {
    assumeTrue(NativeText.CHARSET.equals(UTF_8), "needs a UTF-8 locale");
    write(
        "ci.env",
        "\uFEFF# saved on Windows\r\nexport A='$HOME \\n' # kept\r\nB=\"one\r\ntwo\"\r\nC=\r\n");
    write("isorun.toml", "env = { D = \"Gr\u00f6\u00dfe \\\"\u65e5\u672c\\\"\\n\" }\n");

    Ran ran =
        Isorun.in(directory)
            .env("Y", "inherited")
            .on(
                "configured",
                "run",
                "-t",
                "PrintsTest",
                "--clear-env",
                "--env-file",
                "ci.env",
                "-e",
                "E= it's a=b ",
                "--matrix",
                "X=LL\\,Simple,,<unset>")
            .exitedWith(0);

    String common =
        "static=null\nchild=\nA=[$HOME \\n]\nB=[one\ntwo]\nC=[]\n"
            + "D=[Gr\u00f6\u00dfe \"\u65e5\u672c\"\n]\nE=[ it's a=b ]\n";
    assertThat(ran.tests().keySet().stream().map(id -> printed(ran, id)))
        .containsExactlyInAnyOrder(common + "X=[LL,Simple]\n", common + "X=[]\n", common);
  }

  @Test
  void aMatrixRunNamesTheSmallestConditionAndNoSecret() throws IOException {
    write(
        "isorun.toml",
        """
        [matrix]
        env = { NCCL_PROTO = ["LL", "LL128"], NCCL_PXN_DISABLE = [0, 1] }
        exclude = [{ NCCL_PROTO = "LL", NCCL_PXN_DISABLE = 1 }]
        """);

    Ran ran =
        Isorun.in(directory)
            .on(
                "configured",
                "run",
                "-v",
                "-t",
                "ProtocolTest",
                "--matrix",
                "MY_TOKEN=hunter2-old,hunter2-new",
                "--junit-xml",
                "report.xml",
                "--html",
                "report.html")
            .exitedWith(1);

    String finding = "fails only when NCCL_PROTO=LL128 and NCCL_PXN_DISABLE=0 (2 of 2 such cells)";
    String terminal = ran.out() + ran.err();
    assertThat(ran.verdicts())
        .hasSize(6)
        .contains("ProtocolTest#sends{MY_TOKEN=***2,NCCL_PROTO=LL128,NCCL_PXN_DISABLE=0} failed");
    assertThat(terminal)
        .containsPattern("(?m)^MY_TOKEN +\\*{3}1 +.*\\*{3}2")
        .containsPattern("(?m)^ProtocolTest#sends( +\\S+){6} *$")
        .contains(finding)
        .doesNotContain("hunter2");
    JsonNode found = ran.results().get("matrixFindings").get(0);
    assertThat(found.get("text").asText()).isEqualTo(finding);
    assertThat(found.get("condition"))
        .hasToString("{\"NCCL_PROTO\":[\"LL128\"],\"NCCL_PXN_DISABLE\":[\"0\"]}");
    try (Stream<Path> files = Files.walk(directory)) {
      // A log holds what its test printed, as it was printed.
      List<Path> written =
          files
              .filter(Files::isRegularFile)
              .filter(file -> !file.getFileName().toString().matches(".*std(out|err).*"))
              .toList();
      assertThat(written)
          .contains(directory.resolve("report.xml"), directory.resolve("report.html"))
          .allSatisfy(
              file -> assertThat(Isorun.read(file)).as("%s", file).doesNotContain("hunter2"));
    }
  }

  @Test
  void aPlanOfOverAMillionTestsIsRefused() {
    String values =
        IntStream.range(0, 1001).mapToObj(Integer::toString).collect(Collectors.joining(","));

    Ran ran =
        Isorun.in(directory)
            .on(
                "configured",
                "run",
                "-t",
                "PrintsTest",
                "--matrix",
                "A=" + values,
                "--repeat",
                "1000");

    assertThat(ran.exitedWith(2).err()).contains("over 1,000,000 tests");
  }

  @Test
  void aMistakeIsGivenWithItsLineAndNoSecret() throws IOException {
    write(
        "isorun.toml",
        """
        [matrix]
        env = { MY_TOKEN = ["hunter2-old", "hunter2-new"] }
        exclude = [{ MY_TOKEN = "hunter2-odd" }]
        """);

    Ran ran = Isorun.in(directory).on("configured", "run").exitedWith(2);

    assertThat(ran.err())
        .contains("isorun.toml:3:", "MY_TOKEN has no such value")
        .doesNotContain("hunter2");
  }
}
