package dev.isorun.internal.worker;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.MalformedParameterizedTypeException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What reflection tells of a test class, its supertypes and its nested classes. Annotations are
 * known by name, since a project has only some of the frameworks. No class is initialized.
 */
final class ClassTraits {
  /** From Mockito 2 on, these fail a class for each stubbing that none of its tests has used. */
  private static final Pattern STRICT_MOCKITO_RUNNER =
      Pattern.compile("org\\.mockito\\.(junit|runners)\\.MockitoJUnitRunner(\\$Strict(Stubs)?)?");

  /** These keep failures until someone asks for them, which may be another test. */
  private static final Pattern FAILURE_COLLECTOR =
      Pattern.compile("org\\.(testng\\.asserts|assertj\\.core\\.api)\\.\\w*SoftAssert\\w*");

  /** The methods share state on purpose, or the class's runner cannot run just one of them. */
  boolean together;

  /** Its runner has a check that it skips unless one JVM runs all of the class's tests. */
  boolean checkedAsWhole;

  /** Discovering it runs the user's code, which may find other tests the next time. */
  boolean computesTests;

  /** It, or one of its methods, asks Jupiter for concurrent execution. */
  boolean concurrent;

  /** See {@link ClassEndings}. */
  final Set<String> endings = new TreeSet<>();

  private final Set<String> visited = new HashSet<>();

  /** TestNG gives all the tests of a class one instance. */
  private boolean sharesInstance;

  private boolean instanceCollectsFailures;

  ClassTraits(Class<?> testClass) throws ReflectiveOperationException {
    try {
      inspect(testClass);
      together |= sharesInstance && instanceCollectsFailures;
    } catch (LinkageError e) {
      // Whether that makes the class a broken test or an unused helper is for the engines to say.
      computesTests = true;
    }
  }

  private void inspect(@Nullable Class<?> type) throws ReflectiveOperationException {
    if (type == null || type.getName().startsWith("java.") || !visited.add(type.getName())) {
      return;
    }
    inspectAnnotations(type);
    if (type.isAnnotation()) {
      return;
    }
    endings.addAll(ClassEndings.declaredBy(type));
    inspectFields(type);
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      inspectAnnotations(constructor);
    }
    for (Method method : type.getDeclaredMethods()) {
      inspectAnnotations(method);
      if (method.getName().equals("suite")
          && Modifier.isStatic(method.getModifiers())
          && method.getParameterCount() == 0) {
        together = true;
        computesTests = true;
      }
    }
    inspect(type.getSuperclass());
    for (Class<?> supertype : type.getInterfaces()) {
      inspect(supertype);
    }
    try {
      for (Class<?> nested : type.getDeclaredClasses()) {
        if (!Modifier.isStatic(nested.getModifiers())) {
          inspect(nested);
        }
      }
    } catch (LinkageError e) {
      // JUnit tolerates a nested helper that cannot load, so this is no failure of the class.
      computesTests = true;
    }
  }

  private void inspectFields(Class<?> type) {
    try {
      for (Field field : type.getDeclaredFields()) {
        // The declaration also shows one that a ThreadLocal or a collection holds.
        boolean collects = FAILURE_COLLECTOR.matcher(field.toGenericString()).find();
        for (Class<?> held = field.getType(); held != null; held = held.getSuperclass()) {
          collects |= FAILURE_COLLECTOR.matcher(held.getName()).matches();
        }
        together |= collects && Modifier.isStatic(field.getModifiers());
        instanceCollectsFailures |= collects;
      }
    } catch (LinkageError | TypeNotPresentException | MalformedParameterizedTypeException e) {
      // The type of a field is missing. An engine that needs the fields reports that.
    }
  }

  private void inspectAnnotations(AnnotatedElement element) throws ReflectiveOperationException {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      String name = annotation.annotationType().getName();
      switch (name) {
        case "org.junit.jupiter.api.TestMethodOrder":
        case "org.junit.jupiter.api.TestClassOrder":
        case "org.junit.FixMethodOrder":

        case "spock.lang.Stepwise":
          together = true;
          break;
        case "org.testng.annotations.Test":
          sharesInstance = true;
          break;
        case "org.junit.jupiter.api.TestInstance":
          together |= value(annotation, "value").toString().equals("PER_CLASS");
          break;

        case "org.junit.jupiter.api.parallel.Execution":
          concurrent |= value(annotation, "value").toString().equals("CONCURRENT");
          break;
        case "org.junit.jupiter.api.extension.ExtendWith":
          inspectExtensions(annotation);
          break;
        case "org.junit.jupiter.api.extension.Extensions":
          for (Annotation each : (Annotation[]) value(annotation, "value")) {
            inspectExtensions(each);
          }
          break;
        case "org.junit.runner.RunWith":
          inspectRunner((Class<?>) value(annotation, "value"));
          break;
        case "dev.isorun.api.TestConfigs":
          computesTests = true;
          break;
        case "org.junit.platform.suite.api.Suite":
          together = true;
          computesTests = true;
          break;
        default:
          if (!name.startsWith("org.junit.")) {
            inspect(annotation.annotationType());
          }
      }
    }
  }

  private void inspectExtensions(Annotation extendWith) throws ReflectiveOperationException {
    for (Class<?> extension : (Class<?>[]) value(extendWith, "value")) {
      endings.addAll(ClassEndings.ofExtension(extension.getName()));
    }
  }

  private void inspectRunner(Class<?> runner) throws ClassNotFoundException {
    String name = runner.getName();
    computesTests |= !name.startsWith("org.mockito.") && !name.endsWith(".JUnit4");
    together |=
        name.equals("org.junit.runners.Suite")
            || !Class.forName("org.junit.runner.manipulation.Filterable").isAssignableFrom(runner);
    Class<?> known = runner;
    while (known != Object.class && !known.getName().startsWith("org.mockito.")) {
      known = known.getSuperclass();
    }
    checkedAsWhole |=
        STRICT_MOCKITO_RUNNER.matcher(known.getName()).matches()
            && Platform.has("org/mockito/internal/runners/StrictRunner.class");
  }

  private static Object value(Annotation annotation, String name)
      throws ReflectiveOperationException {
    return annotation.annotationType().getMethod(name).invoke(annotation);
  }
}
