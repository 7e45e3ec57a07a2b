package dev.isorun.internal.worker.clone.library;

import dev.isorun.internal.worker.clone.CloneLibrary;
import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Loads and tells apart Spring's test contexts, by reflection, and prepares them for cloning. */
public final class SpringSupport implements LibrarySupport {
  private static final String PACKAGE = "org.springframework.test.context.";

  /** The temporary directory, as each mock servlet context remembers it. */
  private final List<File> servletParents = new ArrayList<>();

  /** The empty directories that those contexts have made in it. */
  private final List<File> servletDirectories = new ArrayList<>();

  SpringSupport() {}

  /**
   * As files of the set-up, the mock servlet context's directories would make the tests of every
   * web context take turns. So each clone gets them in its own temporary directory.
   */
  @Override
  public List<File> beforeFreeze(String temporary)
      throws IOException, ReflectiveOperationException {
    Class<?> contexts =
        Internals.initializedClasses().get("org.springframework.mock.web.MockServletContext");
    if (contexts == null) {
      return Collections.emptyList();
    }
    for (Object context : CloneLibrary.instancesOf(contexts)) {
      for (Object value :
          ((Map<?, ?>) Internals.field(contexts, "attributes").get(context)).values()) {
        if (value instanceof File && ((File) value).getPath().equals(temporary)) {
          servletParents.add((File) value);
        }
      }
    }
    for (Object instance : CloneLibrary.instancesOf(File.class)) {
      File file = (File) instance;
      if (file.getClass() == File.class
          && file.getName().startsWith("spr-servlet")
          && file.getPath().equals(temporary + "/" + file.getName())
          && (file.delete() || !file.exists())) {
        servletDirectories.add(file);
      }
    }
    List<File> all = new ArrayList<>(servletParents);
    all.addAll(servletDirectories);
    return all;
  }

  @Override
  public void afterFreeze(String temporary) throws IllegalAccessException {
    for (File parent : servletParents) {
      Internals.overwrite(parent, new File(temporary));
    }
    for (File directory : servletDirectories) {
      Internals.overwrite(directory, new File(temporary, directory.getName()));
      directory.mkdir();
    }
  }

  /** Puts the class's context into Spring's cache, where its tests find it once they ask. */
  public static void loadContext(String testClass) throws Throwable {
    try {
      Class<?> managers = Class.forName(PACKAGE + "TestContextManager");
      Object manager =
          managers.getConstructor(Class.class).newInstance(withoutInitializing(testClass));
      Object context = managers.getMethod("getTestContext").invoke(manager);
      Class.forName(PACKAGE + "TestContext").getMethod("getApplicationContext").invoke(context);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
    hideUntilAskedFor();
  }

  /**
   * Spring's listeners ask whether the context is loaded yet, as before they publish an event to
   * it. They get the answer that they would get if nobody had loaded it ahead of them.
   */
  private static void hideUntilAskedFor() throws ReflectiveOperationException {
    Object cache =
        Internals.getStatic(
            Class.forName(PACKAGE + "cache.DefaultCacheAwareContextLoaderDelegate"),
            "defaultContextCache");
    Object contexts = Internals.get(cache, "contextMap");
    AtomicBoolean askedFor = new AtomicBoolean();
    InvocationHandler hiding =
        (proxy, method, args) -> {
          askedFor.compareAndSet(false, method.getName().equals("get"));
          return method.getName().equals("containsKey") && !askedFor.get()
              ? Boolean.FALSE
              : Internals.call(contexts, method, args);
        };
    Internals.set(
        cache, "contextMap", Proxy.newProxyInstance(null, new Class<?>[] {Map.class}, hiding));
  }

  /**
   * Answers {@link CloneProtocol#GROUP}. Leaves out the classes that Spring does not run, or cannot
   * make sense of: those report their errors in their own forks.
   */
  public static List<Message> groupByContext(Message job, Message setup) throws IOException {
    boolean hooked = SpringTestTraits.projectHasGlobalHooks(setup);
    Map<Object, Integer> numbers = new HashMap<>();
    List<Message> answers = new ArrayList<>();
    for (String name : job.all("class")) {
      try {
        Class<?> type = withoutInitializing(name);
        SpringTestTraits traits = new SpringTestTraits(type);
        if (traits.runsWithSpring) {
          Message answer = new Message(CloneProtocol.GROUP).with("class", name);
          Object bootstrapper = bootstrapperOf(type);
          boolean plain = !traits.actsOnInstances && listenersOnlyLoadContext(bootstrapper);
          answer.with("plainInstances", plain);
          if (plain && !hooked && !traits.actsBeforeContext) {
            // It is the key of Spring's own cache.
            Object key = ask(bootstrapper, "buildMergedContextConfiguration");
            answer.with("context", numbers.computeIfAbsent(key, unused -> numbers.size()));
          }
          answers.add(answer.withAll("supertype", traits.classes));
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        e.printStackTrace();
      }
    }
    return answers;
  }

  /** By methods that are not public, since Spring 5 has no other. */
  private static Object bootstrapperOf(Class<?> testClass) throws ReflectiveOperationException {
    Class<?> utilities = Class.forName(PACKAGE + "BootstrapUtils");
    Method newContext = Internals.method(utilities, "createBootstrapContext", Class.class);
    return Internals.method(utilities, "resolveTestContextBootstrapper", newContext.getReturnType())
        .invoke(null, newContext.invoke(null, testClass));
  }

  private static Object ask(Object bootstrapper, String method)
      throws ReflectiveOperationException {
    return Class.forName(PACKAGE + "TestContextBootstrapper")
        .getMethod(method)
        .invoke(bootstrapper);
  }

  /** Without the listener that injects beans, a class may never load its context. */
  private static boolean listenersOnlyLoadContext(Object bootstrapper)
      throws ReflectiveOperationException {
    List<?> listeners = (List<?>) ask(bootstrapper, "getTestExecutionListeners");
    List<String> names =
        listeners.stream()
            .map(listener -> listener.getClass().getName())
            .collect(Collectors.toList());
    return names.stream()
            .anyMatch(name -> name.endsWith("DependencyInjectionTestExecutionListener"))
        && names.stream()
            .allMatch(
                name -> name.matches("org\\.springframework\\.(test|boot|security\\.test)\\..*"));
  }

  private static Class<?> withoutInitializing(String name) throws ClassNotFoundException {
    return Class.forName(name, false, ClassLoader.getSystemClassLoader());
  }
}
