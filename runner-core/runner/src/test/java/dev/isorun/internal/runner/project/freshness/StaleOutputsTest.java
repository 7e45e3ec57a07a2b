package dev.isorun.internal.runner.project.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.project.tool.BuildFacts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

class StaleOutputsTest {
  @TempDir Path root;
  private final StaleOutputs stale = new StaleOutputs();

  private Path write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    return Files.write(root.resolve(name), bytes);
  }

  private Path compiled(String name, String source) throws IOException {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, 0, name, null, "java/lang/Object", null);
    writer.visitSource(source, null);
    return write("target/classes/" + name + ".class", writer.toByteArray());
  }

  private void removeSource(String name) {
    stale.built(Map.of(root.resolve(name), 1L));
    beforeBuild();
  }

  private void beforeBuild() {
    stale.remove(
        BuildFacts.of(
            BuildFacts.section()
                .with("generated", root.resolve("target"))
                .with("compiledTo", root.resolve("target/classes"))
                .withPair("copied", root.resolve("resources"), root.resolve("target/classes"))
                .withPair("copied", root.resolve("resources"), root.resolve("webapp"))),
        Map.of());
  }

  @Test
  void aResourceTakesItsCopyAlongButNoFileOutsideTheBuildsDirectory() throws IOException {
    write("target/classes/a/b.txt", new byte[0]);
    Path outside = write("webapp/a/b.txt", new byte[0]);

    removeSource("resources/a/b.txt");

    assertThat(root.resolve("target/classes")).isEmptyDirectory();
    assertThat(outside).exists();
  }

  @Test
  void aSourceTakesAllItsClassesAndNoOthers() throws IOException {
    List<Path> own = List.of(compiled("p/A$1", "A.java"), compiled("p/Helper", "A.java"));
    List<Path> others = List.of(compiled("p/B", "B.java"), compiled("q/A", "A.java"));

    removeSource("java/p/A.java");

    assertThat(own).noneMatch(Files::exists);
    assertThat(others).allMatch(Files::exists);
  }

  @Test
  void whatAFailedBuildHasCompiledIsRemovedAgain() throws IOException {
    removeSource("kotlin/Words.kt");
    Path made = compiled("p/WordsKt", "Words.kt");

    beforeBuild();

    assertThat(made).doesNotExist();
  }
}
