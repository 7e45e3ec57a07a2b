package dev.isorun.internal.fork.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;

class ClassFileTest {
  /** The class that is read. */
  static class Sample {
    static final long STARTED = System.nanoTime() + 1_000_000_000_000L;

    Sample(Path unused) {
      System.setProperty("sample.key", "value");
    }
  }

  private static byte[] sample() throws IOException {
    try (InputStream in = Sample.class.getResourceAsStream("ClassFileTest$Sample.class")) {
      return in.readAllBytes();
    }
  }

  @Test
  void findsWhatAClassMentionsAndWhatItsInitializersUse() throws IOException {
    ClassFile file = ClassFile.of(new ClassReader(sample()));

    assertThat(file.texts()).contains("sample.key");
    assertThat(file.types()).contains("java/nio/file/Path", "java/lang/System");
    assertThat(file.usedByStaticInitializer())
        .contains("java/lang/System.nanoTime")
        .doesNotContain("java/lang/System.setProperty");
    assertThat(file.usedByConstructors()).contains("java/lang/System.setProperty");
  }

  @Test
  void aClassFileThatIsCutOffIsTakenToBeMissing(@TempDir Path directory) throws IOException {
    byte[] whole = sample();
    try (ClassIndex index = new ClassIndex(List.of(directory))) {
      for (int length = 0; length < whole.length * 3 / 4; length += 7) {
        Files.write(directory.resolve("Sample.class"), Arrays.copyOf(whole, length));
        assertThat(Optional.ofNullable(index.reader("Sample")).map(ClassFile::of)).isEmpty();
      }
    }
  }
}
