package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;

import dev.isorun.api.TestConfigs;
import dev.isorun.internal.worker.TestApi;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Tag;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.ClassSelector;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.discovery.MethodSelector;
import org.junit.platform.engine.discovery.UniqueIdSelector;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.engine.support.discovery.EngineDiscoveryRequestResolver;
import org.junit.platform.engine.support.discovery.SelectorResolver;

/** Discovers {@link TestConfigs} methods, and calls them for their configs. */
final class ConfigTests implements SelectorResolver {
  static final String METHOD = "configs";

  private static final String CLASS = "class";
  private static final String CONFIG = "config";

  private final TestDescriptor root;
  private final boolean forked;
  private final Map<UniqueId, List<ForkedNode>> made = new HashMap<>();

  private ConfigTests(TestDescriptor root, boolean forked) {
    this.root = root;
    this.forked = forked;
  }

  static void addTo(TestDescriptor root, EngineDiscoveryRequest request, boolean forked) {
    EngineDiscoveryRequestResolver.<TestDescriptor>builder()
        .addClassContainerSelectorResolver(type -> !methodsOf(type).isEmpty())
        .addSelectorResolver(new ConfigTests(root, forked))
        .build()
        .resolve(request, root);
  }

  private static List<Method> methodsOf(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      return List.of();
    }
    try {
      return AnnotationSupport.findAnnotatedMethods(
          type, TestConfigs.class, HierarchyTraversalMode.TOP_DOWN);
    } catch (LinkageError e) {
      // A class that cannot be read is for its own engine to complain of.
      return List.of();
    }
  }

  @Override
  public Resolution resolve(ClassSelector selector, Context context) {
    return add(selector.getJavaClass(), null, null);
  }

  @Override
  public Resolution resolve(MethodSelector selector, Context context) {
    return add(selector.getJavaClass(), selector.getMethodName(), null);
  }

  @Override
  public Resolution resolve(UniqueIdSelector selector, Context context) {
    Map<String, String> parts = new HashMap<>();
    selector
        .getUniqueId()
        .getSegments()
        .forEach(part -> parts.put(part.getType(), part.getValue()));
    String className = parts.get(CLASS);
    if (className != null
        && (parts.containsKey(METHOD)
            || selector.getUniqueId().getLastSegment().getType().equals(CLASS))) {
      add(
          DiscoverySelectors.selectClass(className).getJavaClass(),
          parts.get(METHOD),
          parts.get(CONFIG));
    }
    // The launcher fails on an id of ours that stays unresolved, and JupiterTests has the others.
    return Resolution.match(Match.partial(root));
  }

  /** A null name selects all configs. */
  private Resolution add(Class<?> type, @Nullable String methodName, @Nullable String configName) {
    Set<Match> matches = new HashSet<>();
    for (Method method : methodsOf(type)) {
      if (methodName == null || methodName.equals(method.getName())) {
        String name = type.getName().substring(type.getName().lastIndexOf('.') + 1);
        UniqueId id = root.getUniqueId().append(CLASS, type.getName());
        TestDescriptor parent =
            adopt(
                root,
                ForkedNode.container(id, name, ClassSource.from(type), tags(type))
                    .reportedAs(type.getName()));
        matches.add(Match.partial(addMethod(parent, type, method, configName)));
      }
    }
    return matches.isEmpty() ? Resolution.unresolved() : Resolution.matches(matches);
  }

  private TestDescriptor addMethod(
      TestDescriptor parent, Class<?> type, Method method, @Nullable String configName) {
    UniqueId id = parent.getUniqueId().append(METHOD, method.getName());
    List<ForkedNode> nodes = made.computeIfAbsent(id, key -> nodes(id, type, method));
    if (nodes.size() == 1 && nodes.get(0).getUniqueId().equals(id)) {
      return adopt(parent, nodes.get(0));
    }
    TestDescriptor container =
        adopt(
            parent,
            ForkedNode.container(
                id, method.getName() + "()", MethodSource.from(type, method), tags(type, method)));
    for (ForkedNode node : nodes) {
      if (configName == null || node.getUniqueId().getLastSegment().getValue().equals(configName)) {
        container.addChild(node);
      }
    }
    return container;
  }

  /** One for each config; or one for the method itself, if it is disabled or at fault. */
  private List<ForkedNode> nodes(UniqueId id, Class<?> type, Method method) {
    Set<TestTag> tags = tags(type, method);
    UniqueId inFork =
        UniqueId.forEngine(TestApi.ENGINE)
            .append(CLASS, type.getName())
            .append(METHOD, method.getName());
    Function<List<String>, ForkedNode> standIn =
        declarations ->
            new ForkedNode(
                id,
                method.getName() + "()",
                MethodSource.from(type, method),
                tags,
                TestDescriptor.Type.TEST,
                inFork,
                declarations);
    Optional<Disabled> disabled =
        AnnotationSupport.findAnnotation(method, Disabled.class)
            .or(() -> AnnotationSupport.findAnnotation(type, Disabled.class));
    if (disabled.isPresent()) {
      ForkedNode node = standIn.apply(List.of("forked", ""));
      node.disabled =
          disabled.get().value().isEmpty()
              ? method.getName() + " is @Disabled"
              : disabled.get().value();
      return List.of(node);
    }
    List<ConfigParts> configs;
    try {
      configs = ConfigFactory.call(method);
    } catch (IllegalArgumentException e) {
      ForkedNode node = standIn.apply(List.of("error", requireNonNull(e.getMessage())));
      node.body =
          () -> {
            throw e;
          };
      return List.of(node);
    }
    List<String> shared = Declarations.of(List.<AnnotatedElement>of(type, method));
    TestDescriptor.Type kind =
        !forked && ForkedNode.hasMatrix(shared)
            ? TestDescriptor.Type.CONTAINER
            : TestDescriptor.Type.TEST;
    List<ForkedNode> nodes = new ArrayList<>();
    for (ConfigParts config : configs) {
      List<String> declarations =
          Stream.of(List.of("forked", ""), shared, config.declarations())
              .flatMap(List::stream)
              .toList();
      ForkedNode node =
          new ForkedNode(
              id.append(CONFIG, config.name()),
              config.name(),
              MethodSource.from(type, method),
              tags,
              kind,
              inFork.append(CONFIG, config.name()),
              declarations);
      node.body = config.body();
      nodes.add(
          node.reportedAs(
              Relay.numbered(method.getName() + "@" + config.name(), nodes.size() + 1)));
    }
    return nodes;
  }

  private static TestDescriptor adopt(TestDescriptor parent, TestDescriptor child) {
    for (TestDescriptor known : parent.getChildren()) {
      if (known.getUniqueId().equals(child.getUniqueId())) {
        return known;
      }
    }
    parent.addChild(child);
    return child;
  }

  private static Set<TestTag> tags(AnnotatedElement... elements) {
    return Arrays.stream(elements)
        .flatMap(
            element -> AnnotationSupport.findRepeatableAnnotations(element, Tag.class).stream())
        .map(Tag::value)
        .filter(TestTag::isValid)
        .map(TestTag::create)
        .collect(Collectors.toSet());
  }
}
