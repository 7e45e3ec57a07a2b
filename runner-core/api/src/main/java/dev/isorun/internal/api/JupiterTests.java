package dev.isorun.internal.api;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.EngineDiscoveryListener;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.discovery.UniqueIdSelector;

/** Finds the Jupiter tests that use the API, by asking Jupiter, and copies them to our engine. */
final class JupiterTests {
  static final String ENGINE = "junit-jupiter";

  private static final UniqueId ROOT = UniqueId.forEngine(ENGINE);

  private JupiterTests() {}

  static Optional<TestEngine> engine() {
    return ServiceLoader.load(TestEngine.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(engine -> engine.getId().equals(ENGINE))
        .findFirst();
  }

  static void addTo(TestDescriptor root, EngineDiscoveryRequest request) {
    engine()
        .ifPresent(
            jupiter ->
                copyChildren(
                    jupiter.discover(forJupiter(request, root.getUniqueId()), ROOT), root));
  }

  /** A proxy, because each release of JUnit has other methods in a request. */
  private static EngineDiscoveryRequest forJupiter(EngineDiscoveryRequest request, UniqueId ours) {
    return (EngineDiscoveryRequest)
        Proxy.newProxyInstance(
            EngineDiscoveryRequest.class.getClassLoader(),
            new Class<?>[] {EngineDiscoveryRequest.class},
            (proxy, method, args) ->
                switch (method.getName()) {
                  // Jupiter reports its findings once, in its own discovery.
                  case "getDiscoveryListener" -> EngineDiscoveryListener.NOOP;
                  case "getSelectorsByType" ->
                      ((List<?>) invoke(method, request, args))
                          .stream().flatMap(selector -> translate(selector, ours)).toList();
                  default -> invoke(method, request, args);
                });
  }

  /** Throws what the request threw: JUnit's own errors say which jars do not fit. */
  private static Object invoke(Method method, Object request, Object @Nullable [] args)
      throws Throwable {
    try {
      return method.invoke(request, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static Stream<Object> translate(Object selector, UniqueId ours) {
    if (!(selector instanceof UniqueIdSelector byId)) {
      return Stream.of(selector);
    }
    UniqueId id = byId.getUniqueId();
    if (!id.hasPrefix(ours)) {
      return id.hasPrefix(ROOT) ? Stream.of(selector) : Stream.empty();
    }
    UniqueId theirs = ROOT;
    for (UniqueId.Segment segment :
        id.getSegments().subList(ours.getSegments().size(), id.getSegments().size())) {
      if (segment.getType().equals(ConfigTests.METHOD)) {
        return Stream.empty();
      }
      theirs = segment.getType().equals(Relay.RESULT) ? theirs : theirs.append(segment);
    }
    return Stream.of(DiscoverySelectors.selectUniqueId(theirs));
  }

  private static void copyChildren(TestDescriptor from, TestDescriptor to) {
    for (TestDescriptor child : from.getChildren()) {
      UniqueId id = to.getUniqueId().append(child.getUniqueId().getLastSegment());
      TestSource source = child.getSource().orElse(null);
      List<String> declarations = Declarations.of(child);
      if (!declarations.isEmpty()) {
        boolean single =
            child.isTest()
                && !ForkedNode.hasMatrix(declarations)
                && !id.toString().contains("class-template:");
        to.addChild(
            new ForkedNode(
                    id,
                    child.getDisplayName(),
                    source,
                    child.getTags(),
                    single ? TestDescriptor.Type.TEST : TestDescriptor.Type.CONTAINER,
                    child.getUniqueId(),
                    declarations)
                .reportedAs(child.getLegacyReportingName()));
        continue;
      }
      TestDescriptor copy =
          to.findByUniqueId(id)
              .map(TestDescriptor.class::cast)
              .orElseGet(
                  () ->
                      ForkedNode.container(id, child.getDisplayName(), source, child.getTags())
                          .reportedAs(child.getLegacyReportingName()));
      copyChildren(child, copy);
      if (!copy.getChildren().isEmpty()) {
        to.addChild(copy);
      }
    }
  }
}
