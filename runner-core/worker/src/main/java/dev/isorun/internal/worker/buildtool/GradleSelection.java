package dev.isorun.internal.worker.buildtool;

import dev.isorun.internal.worker.support.Reflection;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;

/** Applies the filters that Gradle's test worker would. Tags need none: JUnit matches them. */
final class GradleSelection extends BuildSelection {
  private static final String PACKAGE = "org.gradle.api.internal.tasks.testing.filter.";

  private final BuildSettings settings;
  private final @Nullable Object matcher;
  private final @Nullable Object nameFilter;
  private final @Nullable Object categoryFilter;

  GradleSelection(BuildSettings settings) throws ReflectiveOperationException {
    this.settings = settings;
    this.matcher = matcher();
    this.nameFilter = matcher == null ? null : nameFilter(matcher);
    Set<String> included = set("includeCategories");
    Set<String> excluded = set("excludeCategories");
    this.categoryFilter =
        included.isEmpty() && excluded.isEmpty()
            ? null
            : Reflection.create(
                settings.load(settings.text("categoryFilter")),
                included,
                excluded,
                ClassLoader.getSystemClassLoader());
  }

  private @Nullable Object matcher() throws ReflectiveOperationException {
    Set<String> included = set("includeTests");
    Set<String> excluded = set("excludeTests");
    Set<String> commandLine = set("commandLineTests");
    if (included.isEmpty() && excluded.isEmpty() && commandLine.isEmpty()) {
      return null;
    }
    Class<?> type = settings.load(PACKAGE + "TestSelectionMatcher");
    try {
      Object patterns =
          Reflection.create(
              settings.load(PACKAGE + "TestFilterSpec"), included, excluded, commandLine);
      return Reflection.create(type, patterns);
    } catch (ClassNotFoundException beforeGradle8) {
      return Reflection.create(type, included, excluded, commandLine);
    }
  }

  private @Nullable Object nameFilter(Object matcher) throws ReflectiveOperationException {
    if (settings.uses(BuildSettings.Provider.GRADLE_TESTNG)) {
      return null;
    }
    return Reflection.create(settings.load(settings.text("nameFilter")), matcher);
  }

  @Override
  public boolean skips(Class<?> scanned) {
    try {
      return settings.uses(BuildSettings.Provider.GRADLE_PLATFORM)
          && scanned.getEnclosingClass() != null
          && !Modifier.isStatic(scanned.getModifiers());
    } catch (LinkageError e) {
      return false;
    }
  }

  @Override
  public boolean keepsName(Class<?> scanned, TestDescriptor test)
      throws ReflectiveOperationException {
    if (matcher == null) {
      return true;
    }
    if (nameFilter == null) {
      MethodSource method = methodOf(test);
      return Reflection.test(matcher, "matchesTest", method.getClassName(), method.getMethodName())
          || Reflection.test(matcher, "matchesTest", settings.text("suiteName"), null);
    }
    if (nameFilter instanceof PostDiscoveryFilter) {
      return ((PostDiscoveryFilter) nameFilter).apply(test).included();
    }
    // Gradle runs a JUnit 4 class or suite whole when its name matches.
    return Reflection.test(matcher, "matchesTest", scanned.getName(), null)
        || passesJunit4Filter(nameFilter, test);
  }

  @Override
  public boolean namesAreFinal() {
    return !settings.text("retry").isEmpty();
  }

  @Override
  public boolean keepsGroups(TestDescriptor test) throws ReflectiveOperationException {
    return categoryFilter == null || passesJunit4Filter(categoryFilter, test);
  }

  private Set<String> set(String name) {
    return new LinkedHashSet<>(settings.list(name));
  }
}
