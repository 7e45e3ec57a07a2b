package dev.isorun.internal.worker.clone.library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpringTestTraitsTest {
  static class Own implements Extension {}

  abstract static class Plain {
    @BeforeEach
    void prepare() {}
  }

  abstract static class WithSetUp {
    @BeforeAll
    static void prepare() {}
  }

  abstract static class InheritsSetUp extends WithSetUp {}

  abstract static class WithStaticDirectory {
    @TempDir static Path directory;
  }

  @ExtendWith(Own.class)
  abstract static class WithExtension {}

  @EnabledIfSystemProperty(named = "server", matches = ".+")
  abstract static class WithCondition {}

  abstract static class WithSkippedSeries {
    @Disabled
    @RepeatedTest(2)
    abstract void series();
  }

  abstract static class OwnOrder implements MethodOrderer {}

  @TestMethodOrder(OwnOrder.class)
  abstract static class WithOwnOrder {}

  @ParameterizedTest
  @ValueSource(
      classes = {
        Plain.class,
        InheritsSetUp.class,
        WithStaticDirectory.class,
        WithExtension.class,
        WithCondition.class,
        WithOwnOrder.class,
        WithSkippedSeries.class
      })
  void onlyAPlainClassHasNothingBeforeItsContext(Class<?> type)
      throws ReflectiveOperationException {
    assertEquals(type != Plain.class, new SpringTestTraits(type).actsBeforeContext);
  }
}
