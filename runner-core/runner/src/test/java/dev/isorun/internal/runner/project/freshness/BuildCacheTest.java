package dev.isorun.internal.runner.project.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.runner.project.RecordingLog;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.project.tool.BuildTool;
import dev.isorun.internal.runner.project.tool.ProjectRequest;
import dev.isorun.internal.runner.support.Digest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuildCacheTest {
  @TempDir Path root;
  private int builds;
  private List<String> arguments = List.of();
  private Runnable duringBuild = () -> {};

  /**
   * Stands for a build that reads {@code pom.xml}, {@code src} and a jar, and fills {@code out}.
   */
  private final BuildTool tool =
      new BuildTool() {
        @Override
        public String name() {
          return "Tool";
        }

        @Override
        public Path top() {
          return root;
        }

        @Override
        public List<String> arguments() {
          return arguments;
        }

        @Override
        public void identify(Digest digest) {}

        @Override
        public void build(Path answer, @Nullable Pause pause) {
          builds++;
          duringBuild.run();
          write(
              answer.toString(),
              BuildFacts.section()
                      .with("setting", root + "/pom.xml")
                      .with("source", root + "/src")
                      .with("library", root + "/lib.jar")
                      .with("present", root + "/flag")
                      .with("generated", root + "/target")
                      .with("output", root + "/out")
                  + "\n",
              0);
        }

        @Override
        public List<TestModule> modules(BuildFacts facts) {
          return List.of();
        }

        @Override
        public void sayWhatIsLeftOut(BuildFacts facts) {}

        @Override
        public TestModule pausedAt(BuildFacts section) {
          throw new AssertionError("it never pauses");
        }
      };

  private void write(String name, String text, long ageMillis) {
    try {
      Path file = root.resolve(name);
      Files.createDirectories(file.getParent());
      Files.setLastModifiedTime(
          Files.writeString(file, text),
          FileTime.fromMillis(System.currentTimeMillis() - ageMillis));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private int load(boolean build, String... arguments) {
    this.arguments = List.of(arguments);
    // A file whose time is that of the build's start could have been saved during it.
    LockSupport.parkNanos(30_000_000);
    new BuildCache(tool, new RecordingLog().request(root, build, arguments)).recallOrAsk();
    return builds;
  }

  @BeforeEach
  void buildOnce() {
    for (String name : List.of("pom.xml", "src/a/A.java", "lib.jar", "out/A.class")) {
      write(name, "old", 60_000);
    }
    assertThat(load(true)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pom.xml",
        "src/a/A.java",
        "src/B.java",
        "lib.jar",
        "out/A.class",
        "flag",
        "samples/a.txt",
        ".git/HEAD"
      })
  void aChangeBuildsOnce(String name) {
    write(name, "new", 30_000);
    assertThat(load(true)).isEqualTo(2);
    assertThat(load(true)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\escape", "\0", "\t", "other"})
  void damagedFilesCostOneBuild(String damage) throws IOException {
    ProjectRequest request = new RecordingLog().request(root, true);
    OwnFiles.note(request.stateDirectory(), List.of(root.resolve("lib.html")));
    try (Stream<Path> files = Files.list(request.internal("builds"))) {
      for (Path file : files.toList()) {
        Files.writeString(file, Files.readString(file).replace("/lib.", "/lib." + damage));
      }
    }
    assertThat(load(true)).isEqualTo(2);
    assertThat(load(true)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"src/a", "out", "lib.jar"})
  void aDeletionBuilds(String name) {
    FileTrees.delete(root.resolve(name));
    assertThat(load(true)).isEqualTo(2);
  }

  @Test
  void aFileReplacedAtTheSameSizeAndTimeIsAChange() throws IOException {
    FileTime before = Files.getLastModifiedTime(root.resolve("lib.jar"));
    Files.setLastModifiedTime(Files.writeString(root.resolve("lib.jar"), "new"), before);
    assertThat(load(true)).isEqualTo(2);
  }

  @Test
  void logsAndOwnReportsDoNotMatter() {
    OwnFiles.note(root.resolve(".isorun"), List.of(root.resolve("reports")));
    for (String name : List.of("derby.log", "reports/TEST-A.xml", ".git/index")) {
      write(name, "new", 0);
    }
    assertThat(load(true)).isEqualTo(1);
  }

  @Test
  void aFileThatEveryBuildWritesIsTakenForItsOutput() {
    duringBuild = () -> write("build-number", "" + builds, 0);
    assertThat(List.of(load(true, "-x"), load(true, "-x"), load(true, "-x")))
        .containsExactly(2, 3, 3);
  }

  @Test
  void aSourceThatKeepsChangingDuringBuildsIsNeverTakenForBuilt() {
    duringBuild = () -> write("src/a/A.java", "" + builds, 0);
    assertThat(List.of(load(true, "-x"), load(true, "-x"), load(true, "-x")))
        .containsExactly(2, 3, 4);
  }

  /** Each step is what a test does to the build's directory, and the build then puts right. */
  @ParameterizedTest
  @ValueSource(strings = {"delete", "change", "add"})
  void whatTheBuildWouldPutRightBuildsEveryTime(String step) {
    duringBuild =
        () -> {
          FileTrees.delete(root.resolve("target/inbox"));
          write("target/inbox/order.csv", "1,book", 0);
        };
    int before = load(true, "-x");
    assertThat(load(true, "-x")).isEqualTo(before);
    for (int run = 1; run <= 3; run++) {
      switch (step) {
        case "delete" -> FileTrees.delete(root.resolve("target/inbox/order.csv"));
        case "change" -> write("target/inbox/order.csv", "done", 0);
        default -> write("target/inbox/reply.csv", "done", 0);
      }
      assertThat(load(true, "-x")).isEqualTo(before + run);
    }
  }

  @Test
  void whatTestsWriteAndTheBuildLeavesAloneBuildsOnce() {
    write("target/from-earlier.db", "old", 0);
    int before = load(true, "-x");
    for (int run = 1; run <= 3; run++) {
      write("target/from-earlier.db", "run " + run, 0);
      write("target/scratch-" + run + "/file", "new", 0);
      assertThat(load(true, "-x")).isEqualTo(before + 1);
    }
  }

  @Test
  void argumentsHaveTheirOwnAnswer() {
    assertThat(load(true, "-Pother")).isEqualTo(2);
    assertThat(load(true)).isEqualTo(2);
    assertThat(load(true, "-U") + 1).isEqualTo(load(true, "-U"));
  }

  @Test
  void noBuildAsksOnlyForSettingsAndCountsAsNoBuild() {
    write("src/a/A.java", "new", 30_000);
    assertThat(load(false)).isEqualTo(1);
    write("pom.xml", "new", 30_000);
    assertThat(load(false)).isEqualTo(2);
    assertThat(load(true)).isEqualTo(3);
  }

  @Test
  void anEditDuringTheBuildIsNotTakenForBuilt() {
    duringBuild = () -> write("src/a/A.java", "late", 0);
    assertThat(load(true, "-x")).isEqualTo(2);
    duringBuild = () -> {};
    assertThat(load(true, "-x")).isEqualTo(3);
  }
}
