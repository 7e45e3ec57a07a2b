package dev.isorun.internal.worker;

import dev.isorun.internal.worker.buildtool.BuildSelection;
import dev.isorun.internal.worker.junit4.Junit4Engine;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.testng.TestNgDiscovery;
import dev.isorun.internal.worker.testng.TestNgEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Lists the tests of classes, one class at a time, so that a broken one hides no other. */
final class Discovery {
  /** Engines that find tests from class files alone, but for what {@link ClassTraits} notices. */
  private static final List<String> STATIC_ENGINES =
      Arrays.asList(Platform.JUPITER, "junit-vintage", "junit-platform-suite", TestApi.ENGINE);

  private final Message job;
  private final EventLog events;
  private final Platform platform;
  private final BuildSelection selection;
  private final TestApi api = new TestApi();
  private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();
  private final List<String> excludedEngines = new ArrayList<>();
  private final List<String> detectedEndings = new ArrayList<>();
  private @Nullable TestNgDiscovery testNg;

  Discovery(Message setup, Message job, EventLog events) throws ReflectiveOperationException {
    this.job = job;
    this.events = events;
    this.platform = new Platform(setup, events);
    this.selection = BuildSelection.of(platform.build);
  }

  void run() throws Exception {
    for (String expression : job.all("tagExpression")) {
      try {
        tagFilters.add(TagFilter.includeTags(expression));
      } catch (RuntimeException e) {
        events.emit(new Message(Protocol.REFUSED).with("message", e.getMessage()));
        return;
      }
    }
    List<String> engines = new ArrayList<>();
    OwnEngines.ofProject(platform.build).forEach(engine -> engines.add(engine.getId()));
    boolean predictable =
        STATIC_ENGINES.containsAll(engines)
            && (platform.build.bypassesPlatform() || !hasOtherFilters());
    Collections.addAll(engines, TestNgEngine.ID, Junit4Engine.ID);
    engines.stream().filter(engine -> !runs(engine)).forEach(excludedEngines::add);
    for (String engine : job.all("includeEngine")) {
      if (!engines.contains(engine) && !engine.equals("junit-vintage")) {
        String message =
            "the build includes the engine '" + engine + "', which is not on the class path";
        events.emit(new Message(Protocol.REFUSED).with("message", message));
        return;
      }
    }
    ConfigurationParameters parameters = platform.request().build().getConfigurationParameters();
    detectedEndings.addAll(ClassEndings.ofDetectedExtensions(parameters));
    Set<String> classes = new LinkedHashSet<>(job.all("class"));
    if (Platform.hasTestNg() && runs(TestNgEngine.ID)) {
      testNg = new TestNgDiscovery(platform.build, parameters);
      testNg.discover(job.all("buildClass"), job.all("class"));
      events.emit(new Message(Protocol.PARAMETERS).withPairs("parameter", testNg.parameters()));
      classes.addAll(testNg.classes());
    }

    for (String className : classes) {
      Throwable failure = testNg == null ? null : testNg.failureOf(className);
      try {
        if (failure == null) {
          discover(className, predictable && testNg == null, parameters);
        }
      } catch (Exception | LinkageError | AssertionError e) {
        failure = e;
      }
      if (failure != null) {
        events.emit(
            EventLog.describe(new Message(Protocol.BROKEN).with("class", className), failure));
      }
    }
    platform.close();
  }

  private boolean runs(String engine) {
    List<String> included = job.all("includeEngine");
    return (included.isEmpty() || included.contains(engine))
        && !job.all("excludeEngine").contains(engine);
  }

  private static boolean hasOtherFilters() {
    for (PostDiscoveryFilter filter : ServiceLoader.load(PostDiscoveryFilter.class)) {
      if (!filter.getClass().getName().equals(TestApi.FILTER)) {
        return true;
      }
    }
    return false;
  }

  private void discover(String className, boolean predictable, ConfigurationParameters parameters)
      throws Exception {
    Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
    Message scanned = new Message(Protocol.SCANNED).with("class", className);
    if (selection.skips(type)) {
      events.emit(scanned.with("stable", true));
      return;
    }
    ClassTraits traits = new ClassTraits(type);

    MissingTests missing = new MissingTests(type, testNg != null);
    IdleTests idle = new IdleTests(type, parameters);
    List<Message> found = new ArrayList<>();
    TestNames names = new TestNames();
    // A filter sees the methods of a class template, which the finished plan does not show.
    PostDiscoveryFilter collector =
        test -> {
          if (test.getChildren().isEmpty() && (test.isTest() || test.mayRegisterTests())) {
            found.add(describe(type, test, names.of(test)).with("idle", idle.include(test)));
            missing.found(test);
          }
          return FilterResult.included(null);
        };
    platform.launcher.discover(request(type).filters(collector).build());
    boolean together = traits.together || sharesStateByDefault(parameters);
    traits.endings.addAll(detectedEndings);
    if (testNg != null) {
      scanned.with("unit", found.isEmpty() ? testNg.unitOf(className) : null);
      testNg.testsOf(className).forEach(collector::apply);
      together |= testNg.staysTogether(className);
      if (!testNg.testsOf(className).isEmpty()) {
        scanned.with("suiteUnit", testNg.unitOfSuite()).withAll("suiteEnding", testNg.endings());
      }
      scanned.withAll("intercepted", testNg.interceptedOf(className));
    }
    found.forEach(events::emit);
    events.emit(
        scanned
            .with("together", together)
            .with(
                "concurrent",
                traits.concurrent && parameters.getBoolean(Platform.PARALLEL).orElse(false))
            .with("checkedAsWhole", traits.checkedAsWhole)
            .with("stable", predictable && !traits.computesTests)
            .withAll("ending", traits.endings)
            .withAll("missing", missing.names()));
  }

  private LauncherDiscoveryRequestBuilder request(Class<?> type) {
    LauncherDiscoveryRequestBuilder builder =
        platform.request().selectors(DiscoverySelectors.selectClass(type));
    if (!excludedEngines.isEmpty()) {
      builder.filters(EngineFilter.excludeEngines(excludedEngines));
    }
    return builder;
  }

  private static boolean sharesStateByDefault(ConfigurationParameters parameters) {
    String lifecycle = parameters.get("junit.jupiter.testinstance.lifecycle.default").orElse("");
    String order = parameters.get("junit.jupiter.testmethod.order.default").orElse("");
    return lifecycle.trim().equalsIgnoreCase("per_class")
        || !(order.trim().isEmpty() || order.contains("Random"));
  }

  private static @Nullable String classDisplayName(TestDescriptor test) {
    return test.getSource().orElse(null) instanceof ClassSource
        ? test.getDisplayName()
        : test.getParent().map(Discovery::classDisplayName).orElse(null);
  }

  private Message describe(Class<?> scanned, TestDescriptor test, TestName name) {
    Message found =
        name.addTo(new Message(Protocol.FOUND))
            .with("uid", test.getUniqueId())
            .with("name", test.getDisplayName())
            .with("legacyName", test.getLegacyReportingName())
            .with("classDisplayName", classDisplayName(test));
    for (int i = 0; i < tagFilters.size(); i++) {
      if (tagFilters.get(i).apply(test).included()) {
        found.with("tagMatch", i);
      }
    }
    try {
      boolean excludedByName = !selection.keepsName(scanned, test);
      found.with("excludedByName", excludedByName);
      found.with(
          "excludedByGroups",
          !selection.keepsGroups(test) || (excludedByName && selection.namesAreFinal()));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the build's filters failed on " + name.id, e);
    }
    api.describe(test, found);
    ResourceLocks.describe(test, found);
    return found;
  }
}
