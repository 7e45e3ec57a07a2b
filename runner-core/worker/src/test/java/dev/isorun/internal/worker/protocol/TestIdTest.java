package dev.isorun.internal.worker.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestIdTest {
  private static final String ODD = "ab1.$ \\#()[]@{},:=<>/\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "core::a.B$C#m(int[],String)[3][12]@cfg{K=a,L=b} | a.B$C#m(int[],String) | [3, 12] | cfg",
        "a.B#rounds \\[1\\] | a.B#rounds \\[1\\] | [] |",
        "a.B#configs@own@file | a.B#configs@own | [] | file",
        "m::[engine:kotest]/[test:a@b {c\\][2]{K=v} | [engine:kotest]/[test:a@b {c\\] | [2] |",
        "smoke (fast) | smoke (fast) | [] |",
        "mail a@b (fast) | mail a@b (fast) | [] |"
      })
  void takesAnIdApart(String text, String name, String indices, String config) {
    TestId id = TestId.parse(text);

    assertThat(id.name()).isEqualTo(name);
    assertThat(id.indices()).hasToString(indices);
    assertThat(id.config()).isEqualTo(config);
  }

  @Test
  void givesTheFormsThatReportsShow() {
    TestId id = TestId.parse("core::com.example.AllTests#com.example.Member.adds[2]{K=a.b}");

    assertThat(id.shortened()).isEqualTo("core::AllTests#com.example.Member.adds[2]{K=a.b}");
    assertThat(id.withinClass()).isEqualTo("com.example.Member.adds[2]{K=a.b}");
    assertThat(id.ofItsClass()).hasToString("core::com.example.AllTests{K=a.b}");
  }

  @Test
  void anyTextComesBackUnchanged() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      String text = odd(random) + odd(random);
      assertThat(TestId.parse(text)).hasToString(text);
    }
  }

  @Test
  void whatWasBuiltParsesIntoItsParts() {
    Random random = new Random(2);
    for (int i = 0; i < 5_000; i++) {
      TestId method = TestId.ofMethod(odd(random), odd(random), i % 2 == 0 ? "" : "int[],long");
      List<Integer> indices = Collections.nCopies(i % 3, 1 + random.nextInt(500));
      String workerId = method.at(indices).toString();
      String module = i % 5 == 0 ? null : odd(random) + "m";
      String config = i % 7 == 0 ? null : odd(random);
      Map<String, String> cell = Collections.singletonMap(odd(random), odd(random));

      TestId id = TestId.parse(TestId.whole(module, workerId, config, cell));

      assertThat(id.name()).isEqualTo(method.name());
      assertThat(id.indices()).isEqualTo(indices);
      assertThat(id.config()).isEqualTo(config);
      assertThat(id.withoutCell())
          .hasToString(TestId.whole(module, workerId, config, Collections.emptyMap()));
    }
  }

  private static String odd(Random random) {
    StringBuilder text = new StringBuilder("x");
    for (int left = random.nextInt(8); left > 0; left--) {
      text.append(ODD.charAt(random.nextInt(ODD.length())));
    }
    return text.toString();
  }
}
