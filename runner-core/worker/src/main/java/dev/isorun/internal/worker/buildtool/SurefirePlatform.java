package dev.isorun.internal.worker.buildtool;

import dev.isorun.internal.worker.support.Reflection;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.Filter;
import org.junit.platform.launcher.TestExecutionListener;

/** Asks Surefire's provider for the JUnit Platform what it would give to the launcher. */
public final class SurefirePlatform {
  private static final String PACKAGE = "org.apache.maven.surefire.";

  private SurefirePlatform() {}

  /** The provider makes its filters when it is constructed, and starts no test until invoked. */
  static List<Filter<?>> filters(BuildSettings settings) throws ReflectiveOperationException {
    Object provider = provider(settings);
    Field filters = provider.getClass().getDeclaredField("filters");
    filters.setAccessible(true);
    return Arrays.asList((Filter<?>[]) filters.get(provider));
  }

  /** Those of the {@code listener} property, which this provider reads from 3.6 on. */
  public static List<TestExecutionListener> listeners(BuildSettings settings) {
    try {
      Object provider = provider(settings);
      Method create = provider.getClass().getDeclaredMethod("createTestExecutionListeners");
      create.setAccessible(true);
      List<TestExecutionListener> listeners = new ArrayList<>();
      ((List<?>) create.invoke(provider))
          .forEach(each -> listeners.add((TestExecutionListener) each));
      return listeners;
    } catch (ReflectiveOperationException e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw new IllegalStateException("Surefire cannot create its listeners: " + cause, cause);
    }
  }

  /** Surefire's {@code TestListResolver} for the tests that the build names. */
  static Object resolver(BuildSettings settings) throws ReflectiveOperationException {
    return Reflection.create(api(settings, "testset.TestListResolver"), settings.text("tests"));
  }

  private static Class<?> api(BuildSettings settings, String name) throws ClassNotFoundException {
    try {
      return settings.load(PACKAGE + "api." + name);
    } catch (ClassNotFoundException beforeSurefire3) {
      return settings.load(PACKAGE + name.replace("provider.", "providerapi."));
    }
  }

  private static Object provider(BuildSettings settings) throws ReflectiveOperationException {
    Map<String, String> properties = settings.providerProperties();
    // These repeat the scanner's choice of classes, which has been made.
    properties.keySet().removeIf(name -> name.endsWith("scan.list"));
    Class<?> parameters = api(settings, "provider.ProviderParameters");
    Map<String, Object> answers = new HashMap<>();
    answers.put("getProviderProperties", properties);
    answers.put("getTestRequest", testRequest(settings));
    answers.put("getTestClassLoader", ClassLoader.getSystemClassLoader());
    answers.put(
        "getScanResult",
        Reflection.create(api(settings, "util.DefaultScanResult"), Collections.emptyList()));
    answers.put("isInsideFork", false);
    return Reflection.create(
        settings.load(PACKAGE + "junitplatform.JUnitPlatformProvider"),
        Proxy.newProxyInstance(
            parameters.getClassLoader(),
            new Class<?>[] {parameters},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  private static Object testRequest(BuildSettings settings) throws ReflectiveOperationException {
    Class<?> type = api(settings, "testset.TestRequest");
    File sources = new File("");
    try {
      return Reflection.create(type, Collections.emptyList(), sources, resolver(settings), 0);
    } catch (NoSuchMethodException withoutSuiteFiles) {
      return Reflection.create(type, sources, resolver(settings), 0);
    }
  }
}
