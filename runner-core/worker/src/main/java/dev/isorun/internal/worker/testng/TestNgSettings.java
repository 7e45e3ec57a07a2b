package dev.isorun.internal.worker.testng;

import dev.isorun.internal.worker.buildtool.BuildSettings;
import dev.isorun.internal.worker.support.Reflection;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.ConfigurationParameters;
import org.testng.CommandLineArgs;
import org.testng.IAlterSuiteListener;
import org.testng.IAnnotationTransformer;
import org.testng.IMethodInterceptor;
import org.testng.IMethodSelector;
import org.testng.ITestNGListener;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/**
 * Configures TestNG. Surefire's TestNG provider does that with its own code. Otherwise the {@code
 * testng.*} configuration parameters do, which are those of JUnit's {@code testng-engine}.
 */
final class TestNgSettings {
  private static final String SUREFIRE = "org.apache.maven.surefire.testng.";

  private final BuildSettings build;
  private final ConfigurationParameters parameters;
  private final boolean discovering;

  /** Whether a listener of the build's has been kept out of a run. */
  boolean leftOutListener;

  TestNgSettings(BuildSettings build, ConfigurationParameters parameters, boolean discovering) {
    this.build = build;
    this.parameters = parameters;
    this.discovering = discovering;
  }

  List<String> suiteFiles() {
    return build.list(BuildSettings.SUITE_FILES);
  }

  void configure(SuiteRun run) throws ReflectiveOperationException {
    if (build.uses(BuildSettings.Provider.SUREFIRE_TESTNG)) {
      configureAsSurefire(run);
    } else {
      CommandLineArgs arguments = new CommandLineArgs();
      arguments.groups = parameter("groups");
      arguments.excludedGroups = parameter("excludedGroups");
      arguments.configFailurePolicy = parameter("configFailurePolicy");
      String listeners = listeners(parameter("listeners"));
      arguments.listener = listeners.isEmpty() ? null : listeners;
      if (build.uses(BuildSettings.Provider.GRADLE_TESTNG)) {
        skipFailedDataProviders(arguments);
      }
      run.configure(arguments);
      parameters
          .get("testng.dataProviderThreadCount")
          .ifPresent(count -> run.setDataProviderThreadCount(Integer.parseInt(count)));
    }
    boolean reports = parameters.getBoolean("testng.useDefaultListeners").orElse(false);
    run.setUseDefaultListeners(reports && !discovering);
    run.setVerbose(parameters.get("testng.verbose").map(Integer::valueOf).orElse(0));
    parameters.get("testng.outputDirectory").ifPresent(run::setOutputDirectory);
  }

  /**
   * TestNG takes even false for true here. Gradle gives it no arguments, and so has the default.
   */
  private static void skipFailedDataProviders(CommandLineArgs arguments)
      throws IllegalAccessException {
    for (Field field : CommandLineArgs.class.getFields()) {
      if (field.getName().equals("propagateDataProviderFailureAsTestFailure")) {
        field.set(arguments, null);
      }
    }
  }

  private void configureAsSurefire(SuiteRun run) throws ReflectiveOperationException {
    Map<String, String> options = build.providerProperties();
    options.keySet().removeAll(Arrays.asList("parallel", "junit", "suitethreadpoolsize"));
    if (discovering) {
      options.remove("reporter");
    }
    String listeners = listeners(options.remove("listener"));
    if (!listeners.isEmpty()) {
      options.put("listener", listeners);
    }
    // The project's TestNG may have been replaced by a newer one, which needs this configurator.
    String name = options.getOrDefault("testng.configurator", "");
    Class<?> configurator =
        build.load(
            name.matches(".*TestNG(4|5)\\d*Configurator") || name.isEmpty()
                ? SUREFIRE + "conf.TestNGMapConfigurator"
                : name);
    Reflection.call(Reflection.create(configurator), "configure", run, options);
  }

  private @Nullable String parameter(String name) {
    return parameters.get("testng." + name).filter(value -> !value.trim().isEmpty()).orElse(null);
  }

  private String listeners(@Nullable String names) {
    return Arrays.stream((names == null ? "" : names).split("[\\s,]+"))
        .filter(name -> !name.isEmpty() && isNeeded(name))
        .collect(Collectors.joining(","));
  }

  boolean isNeeded(String listener) {
    boolean needed = hasUse(listener);
    leftOutListener |= !needed;
    return needed;
  }

  /** Discovery takes only the listeners that can change which tests there are. */
  private boolean hasUse(String listener) {
    try {
      Class<?> type = Class.forName(listener, false, ClassLoader.getSystemClassLoader());
      return !discovering
          ? ITestNGListener.class.isAssignableFrom(type)
              || !build.uses(BuildSettings.Provider.SUREFIRE_PLATFORM)
          : IAnnotationTransformer.class.isAssignableFrom(type)
              || IAlterSuiteListener.class.isAssignableFrom(type)
              || IMethodInterceptor.class.isAssignableFrom(type);
    } catch (ClassNotFoundException e) {
      // TestNG reports it.
      return true;
    }
  }

  /** The suite that a build makes of classes when it has no suite files. */
  XmlSuite suiteOf(Collection<String> classes) throws ReflectiveOperationException {
    boolean surefire = build.uses(BuildSettings.Provider.SUREFIRE_TESTNG);
    XmlSuite suite = new XmlSuite();
    suite.setName(nameOf("suiteName", surefire ? "Surefire suite" : "Command line suite"));
    XmlTest test = new XmlTest(suite);
    test.setName(nameOf("testName", surefire ? "Surefire test" : "Command line test"));
    parameters.getBoolean("testng.preserveOrder").ifPresent(test::setPreserveOrder);
    parameters.getBoolean("testng.groupByInstances").ifPresent(test::setGroupByInstances);
    for (String name : classes) {
      test.getXmlClasses().add(new XmlClass(name, test.getXmlClasses().size(), true));
    }
    Map<String, String> options = build.providerProperties();
    if (surefire && (options.containsKey("groups") || options.containsKey("excludegroups"))) {
      Class<?> selector = build.load(SUREFIRE + "utils.GroupMatcherMethodSelector");
      Reflection.call(selector, "setGroups", options.get("groups"), options.get("excludegroups"));
      test.getMethodSelectors()
          .add(SurefireGroups.entryFor((IMethodSelector) Reflection.create(selector)));
    }
    return suite;
  }

  private String nameOf(String setting, String otherwise) {
    return build.text(setting).isEmpty() ? otherwise : build.text(setting);
  }
}
