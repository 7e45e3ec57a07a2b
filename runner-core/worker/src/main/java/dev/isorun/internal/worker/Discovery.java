package dev.isorun.internal.worker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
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
  private final TestApi api = new TestApi();
  private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();

  Discovery(Message setup, Message job, EventLog events) throws NoSuchMethodException {
    this.job = job;
    this.events = events;
    this.platform = new Platform(setup);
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
    boolean predictable = platformIsPredictable();
    for (String className : job.all("class")) {
      try {
        discover(className, predictable);
      } catch (Exception | LinkageError | AssertionError e) {
        events.emit(EventLog.describe(new Message(Protocol.BROKEN).with("class", className), e));
      }
    }
    platform.close();
  }

  private static boolean platformIsPredictable() {
    for (TestEngine engine : ServiceLoader.load(TestEngine.class)) {
      if (!STATIC_ENGINES.contains(engine.getId())) {
        return false;
      }
    }
    for (PostDiscoveryFilter filter : ServiceLoader.load(PostDiscoveryFilter.class)) {
      if (!filter.getClass().getName().equals(TestApi.FILTER)) {
        return false;
      }
    }
    return true;
  }

  private void discover(String className, boolean predictable) throws Exception {
    Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
    ClassTraits traits = new ClassTraits(type);
    List<Message> found = new ArrayList<>();
    TestNames names = new TestNames();
    // A filter sees the methods of a class template, which the finished plan does not show.
    PostDiscoveryFilter collector =
        test -> {
          if (test.getChildren().isEmpty() && (test.isTest() || test.mayRegisterTests())) {
            found.add(describe(test, names.of(test)));
          }
          return FilterResult.included(null);
        };
    LauncherDiscoveryRequestBuilder builder =
        platform.request().selectors(DiscoverySelectors.selectClass(type)).filters(collector);
    if (!job.all("includeEngine").isEmpty()) {
      builder.filters(EngineFilter.includeEngines(job.all("includeEngine")));
    }
    if (!job.all("excludeEngine").isEmpty()) {
      builder.filters(EngineFilter.excludeEngines(job.all("excludeEngine")));
    }
    LauncherDiscoveryRequest request = builder.build();
    platform.launcher.discover(request);
    for (Message test : found) {
      events.emit(test);
    }
    ConfigurationParameters parameters = request.getConfigurationParameters();
    events.emit(
        new Message(Protocol.SCANNED)
            .with("class", className)
            .with("together", traits.together || sharesStateByDefault(parameters))
            .with("setsUpSuite", traits.setsUpSuite)
            .with("stable", predictable && !traits.computesTests)
            .with("parallel", parameters.getBoolean(Platform.PARALLEL).orElse(false))
            .withAll("dependsOn", traits.sources));
  }

  private static boolean sharesStateByDefault(ConfigurationParameters parameters) {
    String lifecycle = parameters.get("junit.jupiter.testinstance.lifecycle.default").orElse("");
    String order = parameters.get("junit.jupiter.testmethod.order.default").orElse("");
    return lifecycle.trim().equalsIgnoreCase("per_class") || order.contains("OrderAnnotation");
  }

  private Message describe(TestDescriptor test, TestName name) {
    Message found =
        name.addTo(new Message(Protocol.FOUND))
            .with("uid", test.getUniqueId())
            .with("name", test.getDisplayName());
    for (int i = 0; i < tagFilters.size(); i++) {
      if (tagFilters.get(i).apply(test).included()) {
        found.with("tagMatch", i);
      }
    }
    api.describe(test, found);
    ResourceLocks.describe(test, found);
    return found;
  }
}
