package dev.isorun.internal.gradle.task;

import static dev.isorun.internal.gradle.task.Internals.TESTING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.emptySet;
import static java.util.Collections.singletonMap;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.codehaus.groovy.runtime.ResourceGroovyMethods;
import org.gradle.api.file.FileTree;
import org.gradle.api.internal.tasks.testing.JvmTestExecutionSpec;
import org.gradle.api.internal.tasks.testing.TestClassProcessor;
import org.gradle.api.internal.tasks.testing.detection.DefaultTestClassScanner;
import org.gradle.api.internal.tasks.testing.detection.TestFrameworkDetector;
import org.gradle.api.internal.tasks.testing.filter.DefaultTestFilter;
import org.gradle.api.internal.tasks.testing.filter.TestSelectionMatcher;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.gradle.internal.classloader.ClasspathUtil;
import org.gradle.internal.classpath.DefaultClassPath;
import org.gradle.util.GradleVersion;
import org.jspecify.annotations.Nullable;

/** Describes which tests a task selects: its classes, its framework's options and its filter. */
final class SelectionReader {
  private static final String FILTER_JARS =
      "(gradle-(testing|base-services|stdlib-java|core-api)|commons-lang|guava|slf4j-api).*\\.jar";
  private static final Pattern SUITE_NAME =
      Pattern.compile("<suite\\s[^>]*?\\bname\\s*=\\s*([\"'])(.*?)\\1");

  private final Test task;
  private final JvmTestExecutionSpec spec;
  private final Message facts;
  private final TestSelectionMatcher matcher;

  SelectionReader(Test task, JvmTestExecutionSpec spec, Message facts) {
    this.task = task;
    this.spec = spec;
    this.facts = facts;
    this.matcher = matcherOf((DefaultTestFilter) task.getFilter());
  }

  private static TestSelectionMatcher matcherOf(DefaultTestFilter filter) {
    if (Internals.has(filter, "toSpec")) {
      return new TestSelectionMatcher(filter.toSpec());
    }
    return (TestSelectionMatcher)
        Internals.create(
            TestSelectionMatcher.class,
            filter.getIncludePatterns(),
            filter.getExcludePatterns(),
            filter.getCommandLineIncludePatterns());
  }

  /** A retry has a filter of its own, which only the spec's framework holds. */
  void read(boolean retry) throws IOException {
    readClasses();
    if (retry) {
      facts.withPair("buildSetting", "retry", true);
    }
    Object filter = retry ? Internals.field(spec.getTestFramework(), "filter") : task.getFilter();
    boolean filtered = readPatterns((DefaultTestFilter) filter);
    List<File> jars = filterJars();
    addSetting("jars", jars);
    Object options = task.getOptions();
    if (options instanceof JUnitOptions) {
      readJunit4((JUnitOptions) options, jars);
    } else if (options instanceof TestNGOptions) {
      readTestNg((TestNGOptions) options);
    } else if (options instanceof JUnitPlatformOptions) {
      readPlatform((JUnitPlatformOptions) options);
      if (filtered) {
        addFilterClass(
            "nameFilter",
            jars,
            "junitplatform.JUnitPlatformTestDefinitionProcessor$ClassMethodNameFilter",
            "junitplatform.JUnitPlatformTestClassProcessor$ClassMethodNameFilter",
            "junitplatform.filters.ClassMethodNameFilter");
      }
    } else {
      String framework = spec.getTestFramework().getClass().getName();
      facts.withPair("unsupported", "testFramework", "isorun does not know " + framework);
    }
  }

  /** The classes that Gradle's own scanner would send to a test worker. */
  private void readClasses() {
    Object detector = spec.isScanForTestClasses() ? spec.getTestFramework().getDetector() : null;
    if (detector != null) {
      setFiles(detector, "setTestClasses", spec.getTestClassesDirs());
      setFiles(detector, "setTestClasspath", spec.getClasspath());
    }
    InvocationHandler collect =
        (processor, method, found) -> {
          String name = (String) Internals.get(found[0], "getTestClassName");
          if (matcher.mayIncludeClass(name)) {
            facts.with("class", name);
          }
          return null;
        };
    FileTree files = spec.getCandidateClassFiles();
    Optional<Class<?>> later =
        Internals.findType(Test.class, TESTING + "detection.DefaultTestScanner");
    if (later.isPresent()) {
      Class<?> type = Internals.type(Test.class, TESTING + "TestDefinitionProcessor");
      Object processor = Internals.implement(type, collect);
      Internals.call(
          Internals.create(later.get(), files, emptySet(), detector, processor), "detect");
    } else {
      TestClassProcessor processor = Internals.implement(TestClassProcessor.class, collect);
      new DefaultTestClassScanner(files, (TestFrameworkDetector) detector, processor).run();
    }
  }

  /** The setter takes a set in some releases, and a list in others. */
  private static void setFiles(Object detector, String setter, Iterable<? extends File> files) {
    boolean takesSet =
        Arrays.stream(TestFrameworkDetector.class.getMethods())
            .anyMatch(it -> it.getName().equals(setter) && it.getParameterTypes()[0] == Set.class);
    Collection<File> value = takesSet ? new LinkedHashSet<>() : new ArrayList<>();
    files.forEach(value::add);
    Internals.call(detector, setter, value);
  }

  /** Returns whether there are any. */
  private boolean readPatterns(DefaultTestFilter filter) {
    addSetting("includeTests", filter.getIncludePatterns());
    addSetting("excludeTests", filter.getExcludePatterns());
    addSetting("commandLineTests", filter.getCommandLineIncludePatterns());
    return !filter.getIncludePatterns().isEmpty()
        || !filter.getExcludePatterns().isEmpty()
        || !filter.getCommandLineIncludePatterns().isEmpty();
  }

  /** The jars of Gradle's test worker, with which isorun's worker applies the patterns. */
  private static List<File> filterJars() {
    File directory = ClasspathUtil.getClasspathForClass(TestSelectionMatcher.class).getParentFile();
    return Stream.of(directory, directory.getParentFile())
        .flatMap(each -> Arrays.stream(each.listFiles()))
        .filter(file -> file.getName().matches(FILTER_JARS))
        .sorted()
        .collect(toList());
  }

  /** Gives the worker the one of these names that this release of Gradle has. */
  private void addFilterClass(String setting, List<File> jars, String... names) throws IOException {
    try (URLClassLoader loader = loaderOf(jars)) {
      String found =
          Arrays.stream(names)
              .map(name -> TESTING + name)
              .filter(name -> loader.findResource(name.replace('.', '/') + ".class") != null)
              .findFirst()
              .orElseThrow(() -> new NoClassDefFoundError(TESTING + names[0]));
      facts.withPair("buildSetting", setting, found);
    }
  }

  private static URLClassLoader loaderOf(Collection<File> files) {
    return new URLClassLoader(DefaultClassPath.of(files).getAsURLArray(), null);
  }

  private void readJunit4(JUnitOptions options, List<File> jars) throws IOException {
    facts.withPair("buildSetting", "providers", "GRADLE_JUNIT4");
    facts.with("includeEngines", "junit-vintage").with("includeEngines", "isorun-junit4");
    addSetting("includeCategories", options.getIncludeCategories());
    addSetting("excludeCategories", options.getExcludeCategories());
    addFilterClass("categoryFilter", jars, "junit.CategoryFilter");
    addFilterClass(
        "nameFilter",
        jars,
        "junit.JUnitTestExecutor$MethodNameFilter",
        "junit.JUnitTestClassExecutor$MethodNameFilter");
  }

  private void readPlatform(JUnitPlatformOptions options) throws IOException {
    facts.withPair("buildSetting", "providers", "GRADLE_PLATFORM");
    facts.withPair("buildSetting", "gradle", GradleVersion.current().getBaseVersion().getVersion());
    facts.withAll("includeTags", options.getIncludeTags());
    facts.withAll("excludeTags", options.getExcludeTags());
    facts.withAll("includeEngines", options.getIncludeEngines());
    facts.withAll("excludeEngines", options.getExcludeEngines());
    // Gradle adds no engine of its own.
    String engines = declaredEngines();
    if (!engines.contains("VintageTestEngine")) {
      facts.with("excludeEngines", "junit-vintage");
    }
    if (!engines.contains("TestNGTestEngine")) {
      facts.with("excludeEngines", "testng");
    }
  }

  private String declaredEngines() throws IOException {
    StringBuilder text = new StringBuilder();
    try (URLClassLoader loader = loaderOf(task.getClasspath().getFiles())) {
      String service = "META-INF/services/org.junit.platform.engine.TestEngine";
      for (URL file : Collections.list(loader.findResources(service))) {
        // A cached jar would stay open in the daemon.
        text.append(ResourceGroovyMethods.getText(file, singletonMap("useCaches", false), "UTF-8"));
      }
    }
    return text.toString();
  }

  private void readTestNg(TestNGOptions options) throws IOException {
    facts.withPair("buildSetting", "providers", "GRADLE_TESTNG");
    facts.with("includeEngines", "testng");
    facts.withPair("buildSetting", "suiteName", options.getSuiteName());
    facts.withPair("buildSetting", "testName", options.getTestName());
    List<File> suites = options.getSuites(task.getTemporaryDir());
    addSetting("suiteFiles", suites);
    facts.withAll("output", suites);
    addTestNgParameter("groups", String.join(",", options.getIncludeGroups()));
    addTestNgParameter("excludedGroups", String.join(",", options.getExcludeGroups()));
    addTestNgParameter("listeners", String.join(",", options.getListeners()));
    addTestNgParameter("configFailurePolicy", options.getConfigFailurePolicy());
    addTestNgParameter("preserveOrder", options.getPreserveOrder());
    addTestNgParameter("groupByInstances", options.getGroupByInstances());
    addTestNgParameter("outputDirectory", options.getOutputDirectory());
    // A pattern that matches a suite's name takes all its tests. The worker knows only suiteName.
    boolean takesAll = matcher.matchesTest(options.getSuiteName(), null);
    for (File suite : suites) {
      Matcher name =
          SUITE_NAME.matcher(
              suite.isFile() ? new String(Files.readAllBytes(suite.toPath()), UTF_8) : "");
      if (name.find()
          && !name.group(2).isEmpty()
          && matcher.matchesTest(name.group(2), null) != takesAll) {
        facts.withPair("unsupported", "filter", "it selects by the name of a TestNG suite");
        return;
      }
    }
  }

  private void addTestNgParameter(String name, @Nullable Object value) {
    if (value != null) {
      facts.withPair("junitParameter", "testng." + name, value);
    }
  }

  /** A list for the worker's {@code BuildSettings}. */
  private void addSetting(String name, Collection<?> values) {
    if (!values.isEmpty()) {
      facts.withPair(
          "buildSetting", name, values.stream().map(String::valueOf).collect(joining("\n")));
    }
  }
}
