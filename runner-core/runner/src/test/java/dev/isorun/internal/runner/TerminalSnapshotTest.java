package dev.isorun.internal.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.runner.console.PlanText;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The terminal's main outputs, whole, with times masked. */
class TerminalSnapshotTest extends FakeRunTestBase {
  private String printed() {
    return fake.printed.toString(UTF_8).replaceAll(" +\\d[\\d.]*m?s\\b", " TIME");
  }

  @Test
  void aRun() throws IOException {
    workers
        .test("ATest#passes", "passes")
        .test("ATest#skips", "skips")
        .test("ATest#flaky", "fails", "passes")
        .test("ATest#crashes", "crashes");

    fake().run("retries = 1");

    assertThat(printed())
        .isEqualTo(
            """
            Running 4 tests in 4 forks, 1 at a time
               PASS TIME  ATest#passes
               SKIP TIME  ATest#skips
               FAIL TIME  ATest#flaky
              FLAKY TIME  ATest#flaky
              CRASH TIME  ATest#crashes

              CRASH ATest#crashes
              | the JVM ended with exit code 9 (Runtime.halt, or exit in native code)
              run it again: isorun repro 'ATest#crashes'

            4 tests in TIME: 1 passed, 1 crashed, 1 flaky, 1 skipped
            """);
  }

  @Test
  void aMatrixWhoseCellsFailAlike() throws IOException {
    workers.test("ATest#a", "passes", "fails");

    fake().run("matrix = ['K=1,2,3']");

    assertThat(printed())
        .isEqualTo(
            """
            Running 3 tests in 3 forks, 1 at a time
               PASS TIME  ATest#a{K=1}
               FAIL TIME  ATest#a{K=2}
               FAIL TIME  ATest#a{K=3}

               FAIL ATest#a{K=2}
              | wrong
              run it again: isorun repro 'ATest#a{K=2}'
              it fails the same way in {K=3}

            K        1 2 3
            ATest#a  . F F
            (. passed, F failed)

            ATest#a fails only when K=(2 or 3) (2 of 2 such cells)

            3 tests in TIME: 1 passed, 2 failed
            """);
  }

  @Test
  void aPlan() throws IOException {
    workers
        .test("ATest#a", "passes")
        .test("OrderedTest#one", "passes")
        .test("OrderedTest#two", "passes");

    PlanText.print(
        fake().plan(fake.request("env = {MODE = 'a b', MY_TOKEN = 'hunter2'}")), fake.terminal);

    assertThat(printed())
        .isEqualTo(
            """
            ATest#a  MODE='a b' MY_TOKEN='***'

            OrderedTest#one  MODE='a b' MY_TOKEN='***'
            OrderedTest#two  MODE='a b' MY_TOKEN='***'
            3 tests in 2 forks
            """);
  }
}
