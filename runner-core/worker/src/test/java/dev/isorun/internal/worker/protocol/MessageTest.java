package dev.isorun.internal.worker.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
  @Test
  void anyTextSurvivesOneAsciiLine() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<String> values = Stream.generate(() -> text(random)).limit(random.nextInt(4)).toList();

      String line = new String(new Message("type").withAll("v", values).encode(), UTF_8);

      assertThat(line).matches("[\t -~]*\n");
      assertThat(Message.decode(line.substring(0, line.length() - 1)).all("v")).isEqualTo(values);
    }
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(8); i > 0; i--) {
      text.append(
          random.nextBoolean()
              ? "\\\t\n\r0a".charAt(random.nextInt(6))
              : (char) random.nextInt(0x10000));
    }
    return text.toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"type\tname", "type\tname\t\\00", "type\tname\t\\zzzz"})
  void aDamagedLineIsRefused(String line) {
    assertThatThrownBy(() -> Message.decode(line)).isInstanceOf(IllegalArgumentException.class);
  }
}
