package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a class's annotations say of when its Spring context is loaded. No class is initialized. */
final class SpringTestTraits {
  private static final Pattern SPRING_RUNNER =
      Pattern.compile(
          "org\\.springframework\\..*\\.(SpringExtension|SpringRunner|SpringJUnit4ClassRunner)");

  /** On a class, these run code before its context is loaded, or may keep it from being loaded. */
  private static final Pattern EARLY_ON_CLASS =
      Pattern.compile(
          "org\\.junit\\.(Ignore|jupiter\\.api\\.(Disabled|condition\\..*))"
              + "|org\\.springframework\\..*\\.(TestExecutionListeners|IfProfileValue)");

  private static final Pattern EARLY_ON_MEMBER =
      Pattern.compile(
          "org\\.junit\\.(BeforeClass|ClassRule|jupiter\\.api\\.(BeforeAll|extension\\.(RegisterExtension|ExtendWith)))"
              + "|org\\.springframework\\..*\\.DynamicPropertySource");

  private static final List<String> LAUNCHER_HOOKS =
      Arrays.asList("LauncherSessionListener", "LauncherInterceptor", "TestExecutionListener");
  private static final String AUTODETECTION = "junit.jupiter.extensions.autodetection.enabled";

  boolean runsWithSpring;

  /** Something other than its static initializer has to come before its context. */
  boolean actsBeforeContext;

  /** The class, its supertypes and the classes that it is nested in. */
  final Set<String> classes = new LinkedHashSet<>();

  private final Set<Class<?>> seenAnnotations = new HashSet<>();

  SpringTestTraits(Class<?> testClass) throws ReflectiveOperationException {
    inspect(testClass);
  }

  private void inspect(@Nullable Class<?> type) throws ReflectiveOperationException {
    if (type == null || type.getName().startsWith("java.") || !classes.add(type.getName())) {
      return;
    }
    inspectClassAnnotations(type);
    List<AnnotatedElement> members = new ArrayList<>(Arrays.asList(type.getDeclaredMethods()));
    members.addAll(Arrays.asList(type.getDeclaredFields()));
    for (AnnotatedElement member : members) {
      actsBeforeContext |= isEarly(member, new HashSet<>());
    }
    inspect(type.getSuperclass());
    for (Class<?> supertype : type.getInterfaces()) {
      inspect(supertype);
    }
    if (!Modifier.isStatic(type.getModifiers())) {
      inspect(type.getEnclosingClass());
    }
  }

  /**
   * Follows meta-annotations. An extension on a test method only acts once the context is there.
   */
  private static boolean isEarly(AnnotatedElement member, Set<Class<?>> seen) {
    for (Annotation annotation : member.getDeclaredAnnotations()) {
      Class<?> type = annotation.annotationType();
      boolean testExtension = type.getName().endsWith(".ExtendWith") && !(member instanceof Field);
      if ((EARLY_ON_MEMBER.matcher(type.getName()).matches() && !testExtension)
          || (seen.add(type) && isEarly(type, seen))) {
        return true;
      }
    }
    return false;
  }

  private void inspectClassAnnotations(Class<?> annotated) throws ReflectiveOperationException {
    for (Annotation annotation : annotated.getDeclaredAnnotations()) {
      inspectAnnotation(annotation);
    }
  }

  private void inspectAnnotation(Annotation annotation) throws ReflectiveOperationException {
    String name = annotation.annotationType().getName();
    if (name.equals("org.junit.jupiter.api.extension.Extensions")) {
      for (Annotation repeated : (Annotation[]) attribute(annotation, "value")) {
        inspectAnnotation(repeated);
      }
    } else if (name.equals("org.junit.jupiter.api.extension.ExtendWith")) {
      for (Class<?> extension : (Class<?>[]) attribute(annotation, "value")) {
        noteExtension(extension.getName());
      }
    } else if (name.equals("org.junit.runner.RunWith")) {
      noteExtension(((Class<?>) attribute(annotation, "value")).getName());
    } else if (name.equals("org.springframework.test.annotation.DirtiesContext")) {
      actsBeforeContext |= attribute(annotation, "classMode").toString().equals("BEFORE_CLASS");
    } else if (name.equals("org.junit.jupiter.api.condition.DisabledInNativeImage")) {
      actsBeforeContext |= System.getProperty("org.graalvm.nativeimage.imagecode") != null;
    } else if (name.equals("org.springframework.test.context.aot.DisabledInAotMode")) {
      Class<?> detector = Class.forName("org.springframework.aot.AotDetector");
      actsBeforeContext |= (Boolean) detector.getMethod("useGeneratedArtifacts").invoke(null);
    } else if (EARLY_ON_CLASS.matcher(name).matches()) {
      actsBeforeContext = true;
    } else if (seenAnnotations.add(annotation.annotationType())) {
      inspectClassAnnotations(annotation.annotationType());
    }
  }

  private void noteExtension(String name) {
    if (SPRING_RUNNER.matcher(name).matches()) {
      runsWithSpring = true;
    } else if (!name.equals("org.mockito.junit.jupiter.MockitoExtension")) {
      actsBeforeContext = true;
    }
  }

  private static Object attribute(Annotation annotation, String name)
      throws ReflectiveOperationException {
    return annotation.annotationType().getMethod(name).invoke(annotation);
  }

  /** Whether the project has listeners or extensions that run before every class's context. */
  static boolean projectHasGlobalHooks(Message setup) throws IOException {
    if (!new BuildSettings(setup.pairs("parameter")).text(BuildSettings.LISTENERS).isEmpty()) {
      return true;
    }
    for (String hook : LAUNCHER_HOOKS) {
      for (URL file : resources("META-INF/services/org.junit.platform.launcher." + hook)) {
        for (String provider : ServiceFiles.providers(file)) {
          if (!provider.startsWith("org.junit.") && !provider.startsWith("dev.isorun.")) {
            return true;
          }
        }
      }
    }
    for (URL file : resources("META-INF/spring.factories")) {
      if (file.toString().matches("file:.*|.*/(target|build/libs)/.*")
          && load(file).containsKey("org.springframework.test.context.TestExecutionListener")) {
        return true;
      }
    }
    String autodetection =
        setup.pairs("parameter").getOrDefault(AUTODETECTION, System.getProperty(AUTODETECTION));
    URL settings = ClassLoader.getSystemResource("junit-platform.properties");
    if (autodetection == null && settings != null) {
      autodetection = load(settings).getProperty(AUTODETECTION);
    }
    return autodetection != null && Boolean.parseBoolean(autodetection.trim());
  }

  private static List<URL> resources(String name) throws IOException {
    return Collections.list(ClassLoader.getSystemResources(name));
  }

  private static Properties load(URL file) throws IOException {
    Properties properties = new Properties();
    try (InputStream in = file.openStream()) {
      properties.load(in);
    }
    return properties;
  }
}
