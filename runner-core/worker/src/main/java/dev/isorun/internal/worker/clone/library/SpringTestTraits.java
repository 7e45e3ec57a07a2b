package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.support.ServiceFiles;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** What a class's annotations say of when its Spring context is loaded. No class is initialized. */
final class SpringTestTraits {
  private static final Pattern SPRING_RUNNER =
      Pattern.compile(
          "org\\.springframework\\..*\\.(SpringExtension|SpringRunner|SpringJUnit4ClassRunner)");

  /** On a class, these run code before its context is loaded, or may keep it from being loaded. */
  private static final Pattern EARLY_ON_CLASS =
      Pattern.compile(
          "org\\.junit\\.(Ignore|jupiter\\.api\\.(Disabled|condition\\..*))"
              + "|org\\.springframework\\..*\\.IfProfileValue");

  private static final Pattern EARLY_ON_MEMBER =
      Pattern.compile(
          "org\\.junit\\.(BeforeClass|ClassRule|jupiter\\.api\\.BeforeAll)|org\\.springframework\\..*\\.DynamicPropertySource");

  /** JUnit 4 skips such a method before it makes an instance. */
  private static final Pattern SKIPS_METHOD =
      Pattern.compile("org\\.junit\\.Ignore|org\\.springframework\\..*\\.IfProfileValue");

  private static final String NOT_ON_A_JVM =
      "org\\.(junit|springframework)\\..*\\.DisabledIn(NativeImage|AotMode)";

  private static final List<String> LAUNCHER_HOOKS =
      Arrays.asList(
          "LauncherSessionListener",
          "LauncherInterceptor",
          "LauncherDiscoveryListener",
          "PostDiscoveryFilter",
          "TestExecutionListener");

  /** These annotations and parameters name a class that runs during discovery. */
  private static final Pattern NAMES_DISCOVERY_HOOK =
      Pattern.compile(
          "org\\.junit\\.jupiter\\.api\\.(Test(Method|Class)Order|DisplayNameGeneration)");

  private static final List<String> DISCOVERY_PARAMETERS =
      Arrays.asList("testmethod.order", "testclass.order", "displayname.generator");

  private static final String AUTODETECTION = "junit.jupiter.extensions.autodetection.enabled";

  boolean runsWithSpring;

  /** Something other than its static initializer has to come before its context. */
  boolean actsBeforeContext;

  /** Something other than its constructor may come between its set-up and its context. */
  boolean actsOnInstances;

  /** The class, its supertypes and the classes that it is nested in. */
  final Set<String> classes = new LinkedHashSet<>();

  SpringTestTraits(Class<?> testClass) throws ReflectiveOperationException {
    for (Class<?> type : Extensions.hierarchyOf(testClass)) {
      classes.add(type.getName());
      List<Annotation> annotations = Extensions.annotationsOf(type);
      for (Annotation annotation : new ArrayList<>(annotations)) {
        if (annotation.annotationType().getName().matches(NOT_ON_A_JVM)) {
          // What it stands for is judged here, and not by the condition that it carries.
          annotations.removeAll(Extensions.annotationsOf(annotation.annotationType()));
        }
      }
      for (Annotation annotation : annotations) {
        inspectOnClass(annotation);
      }
      for (Field field : type.getDeclaredFields()) {
        inspect(field);
      }
      for (Executable method : type.getDeclaredMethods()) {
        inspect(method);
      }
      for (Executable constructor : type.getDeclaredConstructors()) {
        inspect(constructor);
      }
    }
  }

  /** Whoever fills a static field, such as a temporary directory or a mock, does so early. */
  private void inspect(Field field) throws ReflectiveOperationException {
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    for (Annotation annotation : Extensions.annotationsOf(field)) {
      String name = annotation.annotationType().getName();
      actsBeforeContext |= isStatic || name.startsWith(Extensions.PACKAGE);
      // Up to Boot 3.3, Mockito makes real objects for the last two before the context is loaded.
      actsOnInstances |=
          name.startsWith("org.mockito.")
              && (isStatic || name.endsWith(".Spy") || name.endsWith(".InjectMocks"));
    }
  }

  private void inspect(Executable member) throws ReflectiveOperationException {
    boolean isSeries = false;
    boolean isConditional = false;
    for (Annotation annotation : Extensions.annotationsOf(member)) {
      String name = annotation.annotationType().getName();
      isSeries |= name.equals("org.junit.jupiter.api.TestTemplate");
      isConditional |= EARLY_ON_CLASS.matcher(name).matches();
      actsBeforeContext |= EARLY_ON_MEMBER.matcher(name).matches();
      actsOnInstances |= SKIPS_METHOD.matcher(name).matches();
    }
    // Jupiter makes an instance for a plain method that it skips, but none for a series.
    actsBeforeContext |= isSeries && isConditional;
    actsOnInstances |= Extensions.of(member).stream().anyMatch(Extensions::makesInstances);
    for (Parameter parameter : member.getParameters()) {
      actsBeforeContext |= !Extensions.of(parameter).isEmpty();
    }
  }

  private void inspectOnClass(Annotation annotation) throws ReflectiveOperationException {
    String name = annotation.annotationType().getName();
    if (name.equals(Extensions.PACKAGE + "ExtendWith")) {
      for (Class<?> extension : (Class<?>[]) Extensions.attribute(annotation, "value")) {
        noteExtension(extension.getName());
      }
    } else if (name.equals("org.junit.runner.RunWith")) {
      noteExtension(((Class<?>) Extensions.attribute(annotation, "value")).getName());
    } else if (name.equals("org.springframework.test.annotation.DirtiesContext")) {
      actsBeforeContext |=
          Extensions.attribute(annotation, "classMode").toString().equals("BEFORE_CLASS");
    } else if (name.equals("org.junit.jupiter.api.condition.DisabledInNativeImage")) {
      actsBeforeContext |= System.getProperty("org.graalvm.nativeimage.imagecode") != null;
    } else if (name.equals("org.springframework.test.context.aot.DisabledInAotMode")) {
      Class<?> detector = Class.forName("org.springframework.aot.AotDetector");
      actsBeforeContext |= (Boolean) detector.getMethod("useGeneratedArtifacts").invoke(null);
    } else if (NAMES_DISCOVERY_HOOK.matcher(name).matches()) {
      actsBeforeContext |=
          !isJunits(((Class<?>) Extensions.attribute(annotation, "value")).getName());
    } else if (EARLY_ON_CLASS.matcher(name).matches()) {
      actsBeforeContext = true;
    }
  }

  private void noteExtension(String name) {
    if (SPRING_RUNNER.matcher(name).matches()) {
      runsWithSpring = true;
    } else if (!name.equals("org.mockito.junit.jupiter.MockitoExtension")) {
      actsBeforeContext = true;
    }
  }

  /** Whether the project has listeners or extensions that run before every class's context. */
  static boolean projectHasGlobalHooks(Message setup) throws IOException {
    if (!new BuildSettings(setup.pairs("parameter")).text(BuildSettings.LISTENERS).isEmpty()) {
      return true;
    }
    for (String hook : LAUNCHER_HOOKS) {
      for (URL file : resources("META-INF/services/org.junit.platform.launcher." + hook)) {
        for (String provider : ServiceFiles.providers(file)) {
          if (!isJunits(provider) && !provider.startsWith("dev.isorun.")) {
            return true;
          }
        }
      }
    }
    ConfigurationParameters parameters =
        LauncherDiscoveryRequestBuilder.request()
            .configurationParameters(setup.pairs("parameter"))
            .build()
            .getConfigurationParameters();
    return parameters.get(AUTODETECTION).map(on -> Boolean.parseBoolean(on.trim())).orElse(false)
        || DISCOVERY_PARAMETERS.stream()
            .map(name -> parameters.get("junit.jupiter." + name + ".default"))
            .anyMatch(hook -> hook.isPresent() && !isJunits(hook.get().trim()));
  }

  private static boolean isJunits(String className) {
    return className.startsWith("org.junit.");
  }

  private static List<URL> resources(String name) throws IOException {
    return Collections.list(ClassLoader.getSystemResources(name));
  }
}
