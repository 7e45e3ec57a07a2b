package dev.isorun.internal.worker.clone;

import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks Spring's test framework, by reflection, about the contexts of test classes. */
public final class SpringContexts {
  private static final String PACKAGE = "org.springframework.test.context.";

  private SpringContexts() {}

  /** Puts the class's context into Spring's cache, where its tests then find it. */
  public static void load(String testClass) throws Throwable {
    try {
      Class<?> managers = Class.forName(PACKAGE + "TestContextManager");
      Object manager =
          managers.getConstructor(Class.class).newInstance(withoutInitializing(testClass));
      Object context = managers.getMethod("getTestContext").invoke(manager);
      Class.forName(PACKAGE + "TestContext").getMethod("getApplicationContext").invoke(context);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /**
   * Answers {@link CloneProtocol#GROUP}. Leaves out the classes that Spring does not run, or cannot
   * make sense of: those report their errors in their own forks.
   */
  public static List<Message> group(Message job, Message setup) throws IOException {
    boolean hooked = SpringTestTraits.projectHasGlobalHooks(setup);
    Map<Object, Integer> numbers = new HashMap<>();
    List<Message> answers = new ArrayList<>();
    for (String name : job.all("class")) {
      try {
        Class<?> type = withoutInitializing(name);
        SpringTestTraits traits = new SpringTestTraits(type);
        if (traits.runsWithSpring) {
          Message answer = new Message(CloneProtocol.GROUP).with("class", name);
          if (!hooked && !traits.actsBeforeContext) {
            answer.with("context", numbers.computeIfAbsent(cacheKey(type), key -> numbers.size()));
          }
          answers.add(answer.withAll("supertype", traits.classes));
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        e.printStackTrace();
      }
    }
    return answers;
  }

  /** The {@code MergedContextConfiguration}, which is the key of Spring's own cache. */
  private static Object cacheKey(Class<?> testClass) throws ReflectiveOperationException {
    Object bootstrapper =
        Class.forName(PACKAGE + "BootstrapUtils")
            .getMethod("resolveTestContextBootstrapper", Class.class)
            .invoke(null, testClass);
    return Class.forName(PACKAGE + "TestContextBootstrapper")
        .getMethod("buildMergedContextConfiguration")
        .invoke(bootstrapper);
  }

  private static Class<?> withoutInitializing(String name) throws ClassNotFoundException {
    return Class.forName(name, false, ClassLoader.getSystemClassLoader());
  }
}
