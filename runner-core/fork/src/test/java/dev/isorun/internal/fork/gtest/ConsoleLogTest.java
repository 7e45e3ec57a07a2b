package dev.isorun.internal.fork.gtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.model.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsoleLogTest {
  private static final String FIRST =
      """
      [==========] Running 3 tests from 2 test suites.
      [----------] 2 tests from T/0, where TypeParam = int
      [ RUN      ] T/0.A
      [ RUN      ] Nested.Child
      [       OK ] T/0.AB (0 ms)
      a b.cc:7: Failure
      Expected: \u00e9
      no line break\u001b[0;31m[  FAILED  ] \u001b[mT/0.A, where TypeParam = int (3 ms)
      """;
  private static final String REST =
      """
      [ RUN      ] T/0.AB
      %s
      [       OK ] T/0.AB (0 ms)
      a.cc:9: Failure
      Failed
      [----------] 2 tests from T/0 (3 ms total)

      [----------] 1 test from U
      [ RUN      ] U.C
      """
          .formatted("x".repeat(20_000));

  @Test
  void readsTheSameHoweverTheOutputArrives(@TempDir Path directory) throws IOException {
    byte[] bytes = (FIRST + REST).getBytes(UTF_8);
    Random random = new Random(17);
    for (int round = 0; round < 30; round++) {
      Path file = Files.write(directory.resolve("stdout"), new byte[0]);
      ConsoleLog log = new ConsoleLog(Set.of("T/0.A", "T/0.AB", "U.C"));
      for (int from = 0; from < bytes.length; ) {
        int to = Math.min(bytes.length, from + 1 + random.nextInt(from < 400 ? 40 : 9000));
        log.follow(Files.write(file, Arrays.copyOfRange(bytes, from, to), APPEND));
        from = to;
      }

      assertThat(log.cases.keySet()).containsExactly("T/0.A", "T/0.AB", "U.C");
      assertThat(log.cases.get("T/0.A").kind).isEqualTo(Verdict.Kind.FAILED);
      assertThat(log.cases.get("T/0.A").failures()).containsExactly("a b.cc:7: Expected: \u00e9");
      assertThat(log.cases.get("T/0.A").end).isEqualTo(FIRST.getBytes(UTF_8).length);
      assertThat(log.cases.get("T/0.AB").kind).isEqualTo(Verdict.Kind.PASSED);
      assertThat(log.suites.get("T/0").failures()).containsExactly("a.cc:9: Failed");
      assertThat(log.running()).isEqualTo("U.C");
      assertThat(log.follow(file)).isFalse();
    }
  }
}
