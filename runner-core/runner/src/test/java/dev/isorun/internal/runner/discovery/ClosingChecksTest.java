package dev.isorun.internal.runner.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tear-downs that call into a library, which lies apart from the test code. */
class ClosingChecksTest {
  private static final String LIBRARY =
      """
      public class Library {
        public interface Service { void stop(); }
        static class Limits {
          static void atMost(int count) { if (count > 1) throw new IllegalStateException("many"); }
        }
        public static class Validate { public static void isTrue(boolean held) {} }
        static int queries;
        public static void finish() { Limits.atMost(queries); }
        public static void reset(String name) {
          if (name == null) throw new IllegalArgumentException("no name");
          queries = 0;
        }
      }
      """;

  private static final String TEST =
      """
      class Sample {
        static Library.Service service;
        static AutoCloseable anything;
        static java.util.concurrent.ExecutorService threads;
        static { Library.finish(); }
        static void throwsUnderANeutralName() { Library.finish(); }
        static void callsAnInterface() { service.stop(); }
        static void closesAnything() throws Exception { anything.close(); }
        static java.util.function.IntConsumer limit;
        static class Leak extends RuntimeException {}
        static Leak leak() { return new Leak(); }
        static void throwsWhatAnotherMakes() { throw leak(); }
        static void callsAStoredLambda() { limit.accept(1); }
        static void statesAPrecondition() { Library.Validate.isTrue(false); }
        static void exits() { System.exit(1); }
        static void wraps(Exception cause) { throw new IllegalStateException("in " + cause, cause); }
        static void onlyGuardsAnArgument() { Library.reset("a"); }
        static void staysInTheJdk() { threads.shutdown(); }
      }
      """;

  @TempDir static Path library;
  @TempDir static Path tests;

  @BeforeAll
  static void compile() throws IOException {
    compile(library.resolve("Library.java"), LIBRARY);
    compile(tests.resolve("Sample.java"), TEST);
  }

  private static void compile(Path file, String source) throws IOException {
    String[] args = {"-cp", library.toString(), Files.writeString(file, source).toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, args)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "throwsUnderANeutralName, true",
    "callsAnInterface, true",
    "closesAnything, true",
    "throwsWhatAnotherMakes, true",
    "callsAStoredLambda, true",
    "statesAPrecondition, true",
    "exits, true",
    "wraps, false",
    "onlyGuardsAnArgument, false",
    "staysInTheJdk, false",
    "<clinit>, false"
  })
  void judgesUnlessAllOfItIsSeenToTidyUp(String method, boolean judges) {
    try (CompiledCode code = new CompiledCode(List.of(library), List.of(tests))) {
      assertThat(new ClosingChecks(code, "Sample").anyIn(List.of("Sample#" + method)))
          .isEqualTo(judges);
    }
  }
}
