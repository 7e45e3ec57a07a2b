package dev.isorun.internal.worker.buildtool;

import dev.isorun.internal.worker.support.Reflection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;

/** Applies the filters that Surefire's providers would. With no settings it keeps every test. */
final class SurefireSelection extends BuildSelection {
  private static final String PACKAGE = "org.apache.maven.surefire.";

  private final BuildSettings settings;

  /** Surefire's {@code TestListResolver} for {@code -Dtest} and the files of patterns. */
  private final @Nullable Object patterns;

  private final List<Filter<?>> platformFilters = new ArrayList<>();
  private @Nullable Object junitCoreNames;
  private @Nullable Object junitCoreGroups;

  SurefireSelection(BuildSettings settings) throws ReflectiveOperationException {
    this.settings = settings;
    Map<String, String> properties = settings.providerProperties();
    this.patterns = settings.text("tests").isEmpty() ? null : SurefirePlatform.resolver(settings);
    boolean groups =
        !(properties.getOrDefault("groups", "") + properties.getOrDefault("excludegroups", ""))
            .trim()
            .isEmpty();
    if (patterns == null && !groups) {
      return;
    }
    if (settings.uses(BuildSettings.Provider.SUREFIRE_PLATFORM)) {
      platformFilters.addAll(SurefirePlatform.filters(settings));
    }
    if (settings.uses(BuildSettings.Provider.SUREFIRE_JUNIT_CORE)) {
      Object factory =
          Reflection.create(
              settings.load(PACKAGE + "common.junit48.FilterFactory"),
              ClassLoader.getSystemClassLoader());
      Properties copy = new Properties();
      copy.putAll(properties);
      junitCoreGroups = groups ? Reflection.call(factory, "createGroupFilter", copy) : null;
      if (patterns != null && Reflection.test(patterns, "hasMethodPatterns")) {
        junitCoreNames = Reflection.call(factory, "createMethodFilter", patterns);
      }
    }
  }

  @Override
  public boolean keepsName(Class<?> scanned, TestDescriptor test)
      throws ReflectiveOperationException {
    if (patterns == null || !Reflection.test(patterns, "hasMethodPatterns")) {
      return true;
    }
    if (junitCoreNames != null && isJunit4(test)) {
      return passesJunit4Filter(junitCoreNames, test);
    }
    if (runsOnPlatform(test)) {
      return passesPlatformFilters(test, true);
    }
    TestSource source = test.getSource().orElse(null);
    if (!(source instanceof MethodSource)) {
      return true;
    }
    String className = ((MethodSource) source).getClassName();
    String method = ((MethodSource) source).getMethodName();
    if (isJunit4(test)) {
      // With the index of a parameterized test, which a pattern can name.
      method = Reflection.call(description(test), "getMethodName").toString();
    }
    // The JUnit 4 provider asks about the test's class, and TestNG's about its supertypes too.
    Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
    do {
      String file = type.getName().replace('.', '/') + ".class";
      if (Reflection.test(patterns, "shouldRun", file, method)) {
        return true;
      }
      type = type.getSuperclass();
    } while (engineOf(test).equals(TESTNG) && type != null && type != Object.class);
    return false;
  }

  @Override
  public boolean keepsGroups(TestDescriptor test) throws ReflectiveOperationException {
    if (junitCoreGroups != null && isJunit4(test)) {
      return passesJunit4Filter(junitCoreGroups, test);
    }
    return !runsOnPlatform(test) || passesPlatformFilters(test, false);
  }

  private boolean runsOnPlatform(TestDescriptor test) {
    boolean ownProvider =
        engineOf(test).equals(TESTNG)
            ? settings.uses(BuildSettings.Provider.SUREFIRE_TESTNG)
            : isJunit4(test) && settings.uses(BuildSettings.Provider.SUREFIRE_JUNIT4);
    return !ownProvider && settings.uses(BuildSettings.Provider.SUREFIRE_PLATFORM);
  }

  private boolean passesPlatformFilters(TestDescriptor test, boolean onNames) {
    for (Filter<?> filter : platformFilters) {
      if (filter instanceof PostDiscoveryFilter
          && filter.getClass().getSimpleName().equals("TestMethodFilter") == onNames
          && ((PostDiscoveryFilter) filter).apply(test).excluded()) {
        return false;
      }
    }
    return true;
  }
}
