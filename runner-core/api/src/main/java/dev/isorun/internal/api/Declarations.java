package dev.isorun.internal.api;

import dev.isorun.api.Env;
import dev.isorun.api.EnvMatrix;
import dev.isorun.api.Forked;
import dev.isorun.api.Ranks;
import dev.isorun.api.UnsetEnv;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** Turns the API's annotations into the names and values that {@code DeclaredSettings} reads. */
final class Declarations {
  private final List<String> list = new ArrayList<>();

  private Declarations() {}

  /** Those of a test of any engine; empty if it does not use the API. */
  static List<String> of(TestDescriptor test) {
    if (test instanceof ForkedNode node) {
      return node.declarations;
    }
    if (!isJupiter(test) || !(test.getSource().orElse(null) instanceof MethodSource method)) {
      return List.of();
    }
    Deque<AnnotatedElement> elements = new ArrayDeque<>(List.of(method.getJavaMethod()));
    for (TestDescriptor at = test; at != null && isJupiter(at); at = at.getParent().orElse(null)) {
      if (at.getSource().orElse(null) instanceof ClassSource type) {
        elements.addFirst(type.getJavaClass());
      }
    }
    return of(elements);
  }

  /** Outermost first. */
  static List<String> of(Collection<AnnotatedElement> elements) {
    Declarations declarations = new Declarations();
    elements.forEach(declarations::read);
    return declarations.list;
  }

  /** In a suite, the unique id has a further engine in it. */
  private static boolean isJupiter(TestDescriptor test) {
    String engine = "";
    for (UniqueId.Segment segment : test.getUniqueId().getSegments()) {
      engine = segment.getType().equals("engine") ? segment.getValue() : engine;
    }
    return engine.equals(JupiterTests.ENGINE);
  }

  private void read(AnnotatedElement element) {
    AnnotationSupport.findAnnotation(element, Forked.class).ifPresent(this::read);
    for (UnsetEnv unset : AnnotationSupport.findRepeatableAnnotations(element, UnsetEnv.class)) {
      add("forked", "").addAll("unset", unset.value());
    }
    for (Env env : AnnotationSupport.findRepeatableAnnotations(element, Env.class)) {
      add("forked", "").addAll("env", env.value());
    }
    for (EnvMatrix axis : AnnotationSupport.findRepeatableAnnotations(element, EnvMatrix.class)) {
      add("axis", axis.name()).addAll("value", axis.values());
    }
    AnnotationSupport.findAnnotation(element, Ranks.class).ifPresent(this::read);
  }

  private void read(Forked forked) {
    add("forked", "").addAll("jvmArg", forked.jvmArgs()).addAll("resource", forked.resources());
    if (!forked.timeout().isEmpty()) {
      add("timeout", forked.timeout());
    }
    if (forked.clearEnv()) {
      add("clearEnv", true);
    }
    if (forked.gpus() != 0) {
      add("gpus", forked.gpus());
    }
    if (forked.exclusive()) {
      add("exclusive", true);
    }
  }

  private void read(Ranks ranks) {
    add("minRanks", ranks.value() == 0 ? ranks.min() : ranks.value());
    add("maxRanks", ranks.value() == 0 ? ranks.max() : ranks.value());
    add("powerOfTwo", ranks.powerOfTwo()).add("mpi", ranks.mpi());
    add("minNodes", ranks.minNodes()).add("maxNodes", ranks.maxNodes());
    addAll("rankEnv", ranks.env());
  }

  private Declarations add(String name, Object value) {
    list.add(name);
    list.add(value.toString());
    return this;
  }

  private Declarations addAll(String name, String[] values) {
    for (String value : values) {
      add(name, value);
    }
    return this;
  }
}
