package dev.isorun.internal.worker.clone.learn;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

class TestMethodsTest {
  private static final List<String> INITIALIZED = new ArrayList<>();

  enum Size {
    SMALL;

    static {
      INITIALIZED.add("Size");
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Sized {
    Size value();
  }

  static class Suite {
    static {
      INITIALIZED.add("Suite");
    }

    @EnumSource(Size.class)
    void namesAClass() {}

    @Tag("overloaded")
    void holdsAnEnum(int overload) {}

    @Tag("sized")
    @Sized(Size.SMALL)
    void holdsAnEnum() {}
  }

  @Test
  void noClassOfTheProjectIsInitialized() throws NoSuchMethodException {
    new TestMethods(true).prepare(Suite.class);

    assertThat(INITIALIZED).isEmpty();
    assertThat(Suite.class.getDeclaredMethod("holdsAnEnum").getAnnotations()).hasSize(2);
    assertThat(INITIALIZED).as("what parsing would have done").containsExactly("Size");
  }

  interface TearsDown {
    @AfterEach
    default void last() {}
  }

  abstract static class Base {
    @BeforeEach
    void first() {}

    @AfterEach
    void third() {}
  }

  static class Plain extends Base implements TearsDown {
    @BeforeEach
    void second() {}
  }

  static class WithOthersAbove extends Suite {
    @BeforeEach
    void first() {}
  }

  @Test
  void eachSearchForSetUpsIsAnsweredOnceAndAsJunitDoes() {
    new TestMethods(true).prepare(Plain.class);

    assertThat(LifecycleSearches.take(Plain.class, BeforeEach.class, "TOP_DOWN"))
        .extracting(Method::getName)
        .containsExactly("first", "second");
    assertThat(LifecycleSearches.take(Plain.class, BeforeEach.class, "TOP_DOWN")).isNull();
    assertThat(LifecycleSearches.take(Plain.class, AfterEach.class, "TOP_DOWN")).isNull();
    assertThat(LifecycleSearches.take(Plain.class, AfterEach.class, "BOTTOM_UP"))
        .hasSize(2)
        .isEqualTo(
            AnnotationSupport.findAnnotatedMethods(
                Plain.class, AfterEach.class, HierarchyTraversalMode.BOTTOM_UP));
  }

  @Test
  void aClassIsNotSearchedIfASupertypeHasOtherAnnotations() {
    new TestMethods(true).prepare(WithOthersAbove.class);

    assertThat(LifecycleSearches.take(WithOthersAbove.class, BeforeEach.class, "TOP_DOWN"))
        .isNull();
  }
}
