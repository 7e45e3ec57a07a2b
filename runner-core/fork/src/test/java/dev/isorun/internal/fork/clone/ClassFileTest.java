package dev.isorun.internal.fork.clone;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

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
    ClassFile file = ClassFile.parse(sample());

    assertThat(file.texts()).contains("sample.key");
    assertThat(file.types()).contains("java/nio/file/Path", "java/lang/System");
    assertThat(file.usedByStaticInitializer())
        .contains("java/lang/System.nanoTime")
        .doesNotContain("java/lang/System.setProperty");
    assertThat(file.usedByConstructors()).contains("java/lang/System.setProperty");
  }

  @Test
  void damagedBytesAreReadOrRefusedWithAnIoException() throws IOException {
    Random random = new Random(1);
    byte[] whole = sample();
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      byte[] damaged =
          Arrays.copyOf(whole, round % 4 == 0 ? 1 + random.nextInt(whole.length) : whole.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      try {
        ClassFile.parse(damaged);
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(500, 1999);
  }
}
