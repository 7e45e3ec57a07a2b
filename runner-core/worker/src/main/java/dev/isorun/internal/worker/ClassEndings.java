package dev.isorun.internal.worker;

import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.ConfigurationParameters;

/**
 * Finds the code that runs after all the tests of a class, or around them. The parent reads that
 * code to see whether it judges the tests together. Each place is named {@code class#method}.
 */
final class ClassEndings {
  /** On a method that is such code, or that makes the rule which is. */
  private static final List<String> ON_METHODS =
      Arrays.asList(
          "org.junit.jupiter.api.AfterAll",
          "org.junit.jupiter.params.AfterParameterizedClassInvocation",
          "org.junit.AfterClass",
          "org.junit.ClassRule",
          "org.junit.runners.Parameterized$AfterParam",
          "org.testng.annotations.AfterClass",
          "net.jqwik.api.lifecycle.AfterContainer");

  private static final List<String> ON_STATIC_FIELDS =
      Arrays.asList(
          "org.junit.ClassRule",
          "org.junit.jupiter.api.AutoClose",
          "org.junit.jupiter.api.extension.RegisterExtension");

  /** What Spock compiles {@code cleanupSpec} to has the same name, and no annotation. */
  private static final String SPOCK_METHOD = "cleanupSpec";

  private ClassEndings() {}

  /** Those that the class itself declares. */
  static Set<String> declaredBy(Class<?> type) {
    Set<String> endings = new TreeSet<>();
    for (Method method : type.getDeclaredMethods()) {
      if (hasAny(method, ON_METHODS) || method.getName().equals(SPOCK_METHOD)) {
        endings.add(type.getName() + "#" + method.getName());
      }
    }
    try {
      for (Field field : type.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers()) && hasAny(field, ON_STATIC_FIELDS)) {
          endings.add(type.getName() + "#<clinit>");
          // The object may be made elsewhere, as in a set-up method.
          endings.addAll(ofExtension(field.getType().getName()));
        }
      }
    } catch (LinkageError e) {
      // The type of a field is missing. An engine that needs the fields reports that.
    }
    return endings;
  }

  /**
   * Those of a Jupiter extension, which need have none. {@code *} is for what it has JUnit close.
   */
  static List<String> ofExtension(String extension) {
    return Arrays.asList(extension + "#afterAll", extension + "#close", extension + "#*");
  }

  /** Those of the extensions that Jupiter finds by itself, and applies to every class. */
  static List<String> ofDetectedExtensions(ConfigurationParameters parameters) throws IOException {
    List<String> endings = new ArrayList<>();
    if (parameters.getBoolean("junit.jupiter.extensions.autodetection.enabled").orElse(false)) {
      for (URL file :
          Collections.list(
              ClassLoader.getSystemResources(
                  "META-INF/services/org.junit.jupiter.api.extension.Extension"))) {
        ServiceFiles.providers(file).forEach(name -> endings.addAll(ofExtension(name)));
      }
    }
    return endings;
  }

  private static boolean hasAny(AnnotatedElement element, List<String> annotations) {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      if (annotations.contains(annotation.annotationType().getName())) {
        return true;
      }
    }
    return false;
  }
}
