package dev.isorun.internal.worker;

import java.lang.reflect.AnnotatedElement;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Tells a test that is switched off from one that some code has chosen to skip, which may have gone
 * by what no record holds, such as a device or the date.
 */
final class DisabledTests {
  private static final Pattern ANNOTATION =
      Pattern.compile("org\\.junit\\.(Ignore|jupiter\\.api\\.Disabled)");

  /** What Jupiter's own conditions say. */
  private static final Pattern OF_THE_PLATFORM =
      Pattern.compile("Disabled on (operating system|JRE version): ");

  private DisabledTests() {}

  /** For a test or class that its engine has skipped without starting it. */
  static boolean isDisabled(TestIdentifier test, @Nullable String reason) {
    return (reason != null && OF_THE_PLATFORM.matcher(reason).lookingAt())
        || declarationsOf(test.getSource().orElse(null))
            .flatMap(element -> Stream.of(element.getAnnotations()))
            .anyMatch(one -> ANNOTATION.matcher(one.annotationType().getName()).matches());
  }

  private static Stream<AnnotatedElement> declarationsOf(@Nullable TestSource source) {
    try {
      if (source instanceof ClassSource) {
        return Stream.of(((ClassSource) source).getJavaClass());
      }
      if (source instanceof MethodSource) {
        MethodSource method = (MethodSource) source;
        Class<?> type =
            Class.forName(
                method.getClassName(), false, Thread.currentThread().getContextClassLoader());
        return ReflectionSupport.findMethod(
                type, method.getMethodName(), method.getMethodParameterTypes())
            .map(found -> Stream.<AnnotatedElement>of(found, type))
            .orElse(Stream.of(type));
      }
    } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
      // Some engines' sources name no real class.
    }
    return Stream.empty();
  }
}
