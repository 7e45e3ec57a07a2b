package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.TestId;
import dev.isorun.internal.worker.testng.TestNgEngine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/**
 * Names the tests of one discovery, the same in every JVM.
 *
 * <p>A Jupiter or TestNG test is named from its unique id alone. The unique ids of other engines
 * can hold a parameter's {@code toString()}, which changes between JVMs, so their tests are named
 * by their place in the whole class, before any filter has removed a test.
 */
public final class TestNames {
  private final Map<String, TestName> byUniqueId = new HashMap<>();
  private final Map<String, Integer> uses = new HashMap<>();

  /** The id that every worker gives the test of Jupiter or of the test API with this unique id. */
  public static String idOf(UniqueId uniqueId) {
    return (isJupiter(uniqueId) ? ofJupiter(uniqueId) : ofConfig(uniqueId)).id;
  }

  /** The name of a discovered test. Ask before the tree is pruned. */
  TestName of(TestDescriptor test) {
    UniqueId uniqueId = test.getUniqueId();
    if (isJupiter(uniqueId)) {
      return ofJupiter(uniqueId);
    }
    if (isConfig(uniqueId.toString())) {
      return ofConfig(uniqueId);
    }
    if (isTestNg(uniqueId.toString())) {
      return ofTestNg(uniqueId);
    }
    if (!byUniqueId.containsKey(uniqueId.toString())) {
      TestDescriptor top = test;
      while (top.getParent().isPresent() && !top.getParent().get().isRoot()) {
        top = top.getParent().get();
      }
      nameTree(top);
    }
    return Objects.requireNonNull(byUniqueId.get(uniqueId.toString()));
  }

  /** The name of a test that runs, which may have been registered only now. */
  TestName of(String uniqueId, @Nullable String parentId, @Nullable TestSource source) {
    if (uniqueId.startsWith("[engine:" + Platform.JUPITER + "]/")) {
      return ofJupiter(UniqueId.parse(uniqueId));
    }
    if (isConfig(uniqueId)) {
      return ofConfig(UniqueId.parse(uniqueId));
    }
    if (isTestNg(uniqueId)) {
      return ofTestNg(UniqueId.parse(uniqueId));
    }
    TestName name = byUniqueId.get(uniqueId);
    if (name == null) {
      TestName parent = byUniqueId.get(parentId);
      if (parent != null && parent.methodName != null) {
        name = parent.at(uses.merge(parent.id + "[]", 1, Integer::sum));
      } else {
        name = fromSource(uniqueId, parent == null ? null : parent.className, source);
        int use = uses.merge(name.id, 1, Integer::sum);
        name = use == 1 ? name : name.at(use);
      }
      byUniqueId.put(uniqueId, name);
    }
    return name;
  }

  /** The name that a source would have as the only test of its method. */
  @Nullable String methodId(@Nullable String className, @Nullable TestSource source) {
    return source instanceof MethodSource ? fromSource("", className, source).id : null;
  }

  private static boolean isJupiter(UniqueId uniqueId) {
    List<UniqueId.Segment> segments = uniqueId.getSegments();
    return segments.size() > 1 && segments.get(0).getValue().equals(Platform.JUPITER);
  }

  private static boolean isTestNg(String uniqueId) {
    return uniqueId.startsWith("[engine:" + TestNgEngine.ID + "]/");
  }

  private static TestName ofTestNg(UniqueId uniqueId) {
    if (uniqueId.getSegments().size() == 2) {
      return TestName.ofClass(uniqueId.getSegments().get(1).getValue());
    }
    TestName name = fromSource("", null, TestNgEngine.sourceOf(uniqueId));
    for (int index : TestNgEngine.indicesOf(uniqueId)) {
      name = name.at(index);
    }
    return name;
  }

  private static boolean isConfig(String uniqueId) {
    return uniqueId.startsWith("[engine:" + TestApi.ENGINE + "]/");
  }

  /** Its segments are the engine, a class, a method and a config's name. */
  private static TestName ofConfig(UniqueId uniqueId) {
    List<UniqueId.Segment> segments = uniqueId.getSegments();
    String className = segments.get(1).getValue();
    if (segments.size() == 2) {
      return TestName.ofClass(className);
    }
    TestName method = TestName.ofMethod(className, segments.get(2).getValue(), "");
    return segments.size() == 3
        ? method
        : new TestName(
            TestId.parse(method.id).withConfig(segments.get(3).getValue()).toString(),
            className,
            method.methodName);
  }

  private static TestName ofJupiter(UniqueId uniqueId) {
    List<UniqueId.Segment> segments = uniqueId.getSegments();
    StringBuilder className = new StringBuilder(segments.get(1).getValue());
    List<Integer> indices = new ArrayList<>();
    String method = null;
    for (UniqueId.Segment segment : segments.subList(2, segments.size())) {
      if (segment.getValue().startsWith("#")) {
        indices.add(Integer.valueOf(segment.getValue().substring(1)));
      } else if (segment.getValue().endsWith(")")) {
        method = segment.getValue();
      } else {
        String nested = nestedName(className.toString(), segment.getValue());
        className.append('$').append(nested);
      }
    }
    TestName name = TestName.ofClass(className.toString());
    if (method != null) {
      int open = method.lastIndexOf('(');
      String methodName = method.substring(0, open);
      String types = method.substring(open + 1, method.length() - 1);
      name =
          TestName.ofMethod(
              className.toString(),
              methodName,
              ParameterTypes.of(className.toString(), methodName, types));
    }
    for (int index : indices) {
      name = name.at(index);
    }
    return name;
  }

  /**
   * A nested class goes by the test that encloses it, since several can inherit it. JUnit qualifies
   * an inherited one; it stays so only if a nearer class declares one of the same name.
   */
  private static String nestedName(String enclosing, String segment) {
    String simple = segment.substring(segment.lastIndexOf('$') + 1);
    if (simple.equals(segment)) {
      return segment;
    }
    try {
      Class<?> type = Class.forName(enclosing, false, ClassLoader.getSystemClassLoader());
      for (; type != null; type = type.getSuperclass()) {
        String candidate = type.getName() + "$" + simple;
        if (candidate.equals(segment)) {
          return simple;
        }
        if (ClassLoader.getSystemResource(candidate.replace('.', '/') + ".class") != null) {
          break;
        }
      }
    } catch (ClassNotFoundException | LinkageError e) {
      // The enclosing class is itself inherited.
    }
    return segment.substring(segment.lastIndexOf('.') + 1);
  }

  private void nameTree(TestDescriptor top) {
    TestSource source = top.getSource().orElse(null);
    String className = source instanceof ClassSource ? ((ClassSource) source).getClassName() : null;
    Map<String, List<String>> namesakes = new LinkedHashMap<>();
    top.accept(
        node -> {
          String uniqueId = node.getUniqueId().toString();
          TestName name =
              node == top && className != null
                  ? TestName.ofClass(className)
                  : fromSource(uniqueId, className, node.getSource().orElse(null));
          byUniqueId.put(uniqueId, name);
          if (node.getChildren().isEmpty()) {
            namesakes.computeIfAbsent(name.id, id -> new ArrayList<>()).add(uniqueId);
          }
        });
    for (Map.Entry<String, List<String>> group : namesakes.entrySet()) {
      List<String> uniqueIds = group.getValue();

      uses.put(group.getKey(), uniqueIds.size());
      for (int i = 0; uniqueIds.size() > 1 && i < uniqueIds.size(); i++) {
        int index = i + 1;
        byUniqueId.computeIfPresent(uniqueIds.get(i), (key, name) -> name.at(index));
      }
    }
  }

  private static TestName fromSource(
      String uniqueId, @Nullable String topClass, @Nullable TestSource source) {
    if (!(source instanceof MethodSource)) {
      return new TestName(uniqueId, topClass, null);
    }
    MethodSource method = (MethodSource) source;
    String owner = method.getClassName();
    String types =
        ParameterTypes.of(owner, method.getMethodName(), method.getMethodParameterTypes());
    // A suite's member may also run by itself, or in another suite.
    boolean member =
        topClass != null && !owner.equals(topClass) && !owner.startsWith(topClass + "$");
    return topClass != null && member
        ? TestName.ofMethod(topClass, owner + "." + method.getMethodName(), types)
        : TestName.ofMethod(owner, method.getMethodName(), types);
  }
}
