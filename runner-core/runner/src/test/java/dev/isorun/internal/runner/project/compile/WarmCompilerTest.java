package dev.isorun.internal.runner.project.compile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmCompilerTest {
  private static final String A =
      "class A { static final int N = 1; static int f(Object o) { return 1; } /**/ }";

  @TempDir Path directory;
  private final Message steps = BuildFacts.section();
  private String sourceOfA = A;
  private String sourceOfB = "class B { int g() { return A.N + A.f(\"\"); } /**/ }";

  private Path source(String name) {
    return directory.resolve("src").resolve(name + ".java");
  }

  private String build(String output, String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of("-d", directory.resolve(output).toString(), "" + source("A"), "" + source("B")));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    return classesIn(output);
  }

  private String classesIn(String output) {
    return Digest.ofContent(directory.resolve(output + "/A.class"))
        + Digest.ofContent(directory.resolve(output + "/B.class"));
  }

  private WarmCompiler afterBuild(String... options) throws IOException {
    Files.createDirectories(directory.resolve("src"));
    Files.writeString(source("A"), sourceOfA);
    Files.writeString(source("B"), sourceOfB);
    build("classes", options);
    Path classes = directory.resolve("classes");
    BuildFacts facts =
        BuildFacts.of(
            steps,
            BuildFacts.section()
                .with("compiledTo", classes)
                .with("compilerClassPath", classes)
                .with("compiledRoot", directory.resolve("src"))
                .with("encoding", "UTF-8")
                .with("compilerHome", System.getProperty("java.home")));
    return new WarmCompiler(facts, List.of(source("A"), source("B")));
  }

  private Set<Path> edit(String name, String from, String to) throws IOException {
    return Set.of(
        Files.writeString(source(name), Files.readString(source(name)).replace(from, to)));
  }

  @ParameterizedTest
  @CsvSource({
    "A, return 1, return 2",
    "A, /**/, private void added() {}",
    "B, /**/, public void added() {}"
  })
  void itWritesWhatAWholeBuildWould(String name, String from, String to) throws Exception {
    try (WarmCompiler compiler = afterBuild()) {
      assertThat(compiler.compile(edit(name, from, to))).isTrue();
    }

    assertThat(classesIn("classes")).isEqualTo(build("whole"));
    assertThat(Files.getLastModifiedTime(directory.resolve("classes/" + name + ".class")))
        .isLessThan(Files.getLastModifiedTime(source(name)));
  }

  @ParameterizedTest
  @CsvSource({
    "N = 1, N = 2, other sources may use",
    "/**/, static int f(String s) { return 2; }, other sources may use",
    "static int f, private static int f, other sources may use",
    "/**/, class Inner {}, gained or lost a class"
  })
  void anEditThatCouldLeaveSomethingStaleIsLeftToTheBuild(String from, String to, String reason)
      throws IOException {
    try (WarmCompiler compiler = afterBuild()) {
      String before = classesIn("classes");

      assertThatThrownBy(() -> compiler.compile(edit("A", from, to)))
          .isInstanceOf(WarmCompiler.NeedsBuild.class)
          .hasMessageContaining(reason);
      assertThat(classesIn("classes")).isEqualTo(before);
    }
  }

  @Test
  void soIsAFileThatTheBuildCompilesInAnotherWay() throws IOException {
    try (WarmCompiler compiler = afterBuild("-parameters")) {
      assertThatThrownBy(() -> compiler.compile(edit("A", "return 1", "return 2")))
          .hasMessageContaining("does not give the build's classes");
    }
  }

  @Test
  void soIsAConstantThatAnotherClassOfItsFileHandsOn() throws IOException {
    sourceOfA = "class Base { static final int N = 1; } class A extends Base {}";
    sourceOfB = "class B { int g() { return A.N; } }";
    try (WarmCompiler compiler = afterBuild()) {
      assertThatThrownBy(() -> compiler.compile(edit("A", "N = 1", "N = 2")))
          .hasMessageContaining("other sources may use");
    }
  }

  @Test
  void soIsEveryEditWhereAnUnknownStepMayRewriteClasses() throws IOException {
    steps.with("otherStep", "weaver:weave");
    try (WarmCompiler compiler = afterBuild()) {
      assertThatThrownBy(() -> compiler.compile(edit("A", "return 1", "return 2")))
          .hasMessageContaining("weaver:weave");
    }
  }

  @ParameterizedTest
  @CsvSource({"src, A.java", "classes, A.class"})
  void soIsAFileOfWhichTheBuildKeepsACopy(String from, String name) throws IOException {
    steps.withPair("copied", directory.resolve(from), directory);
    Files.writeString(directory.resolve(name), "");
    try (WarmCompiler compiler = afterBuild()) {
      assertThatThrownBy(() -> compiler.compile(edit("A", "return 1", "return 2")))
          .hasMessageContaining("as a resource");
    }
  }

  @Test
  void anErrorHasItsFileAndLine() throws IOException {
    try (WarmCompiler compiler = afterBuild()) {
      assertThatThrownBy(() -> compiler.compile(edit("A", "return 1", "\nreturn x")))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("A.java:2:8: ");
    }
  }
}
