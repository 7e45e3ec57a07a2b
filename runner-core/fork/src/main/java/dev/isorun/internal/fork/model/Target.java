package dev.isorun.internal.fork.model;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.TestApi;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A discovered test that a fork is to run.
 *
 * @param scanClass the class whose discovery found it
 * @param range which of its invocations; null for all
 */
public record Target(
    TestInfo test, String scanClass, @Nullable InvocationRange range, Locks locks) {
  private static final String JUPITER = "junit-jupiter";
  private static final String CLASS_TEMPLATE = "class-template:";
  private static final String CALL = "isorun-call";

  public Target(TestInfo test, String scanClass, @Nullable InvocationRange range) {
    this(test, scanClass, range, Locks.NONE);
  }

  /** A main class that is run as a test, without JUnit, and needs a fork to itself. */
  public static Target call(String mainClass, String name) {
    return new Target(
        new TestInfo(TestId.named(name).toString(), "[engine:" + CALL + "]", null, null, name),
        mainClass,
        null);
  }

  public Target within(@Nullable InvocationRange part) {
    return new Target(test, scanClass, part, locks);
  }

  /** The test, or the single invocation of it that was asked for. */
  public TestInfo asked() {
    if (range == null || range.endless()) {
      return test;
    }
    String id = test.parsedId().at(range.first()).toString();
    return new TestInfo(id, null, test.className(), test.methodName(), test.displayName());
  }

  /** Whether a result is that of what was asked for, of a part of it, or of its whole method. */
  public boolean covers(TestInfo result) {
    TestId own = asked().parsedId();
    TestId other = result.parsedId();
    return (test.mayHoldNamedTests() && result.isWithin(test.uniqueId() + "/"))
        || own.equals(other)
        || other.ancestors().contains(own)
        || own.ancestors().contains(other);
  }

  /** Whether its invocations can be selected one by one. */
  public boolean isDivisible() {
    return isTemplate() || is("test-factory") || isInClassTemplate();
  }

  /** Whether it is a parameterized or repeated method of Jupiter. */
  public boolean isTemplate() {
    return is("test-template");
  }

  /** Whether it is in a {@code @ParameterizedClass}, or another class that runs several times. */
  public boolean isInClassTemplate() {
    return test.engine().equals(JUPITER)
        && requireNonNull(test.uniqueId()).contains(CLASS_TEMPLATE);
  }

  private boolean is(String segmentType) {
    String uniqueId = test.uniqueId();
    return uniqueId != null
        && test.engine().equals(JUPITER)
        && uniqueId.startsWith("[" + segmentType + ":", uniqueId.lastIndexOf('['));
  }

  /**
   * The requests that run these, in as few executions as will do. Jupiter loses the methods of a
   * class template that are selected for other invocations than their neighbours, so those run
   * apart.
   */
  public static List<Message> batches(List<Target> targets) {
    Map<Optional<InvocationRange>, List<Target>> groups = new LinkedHashMap<>();
    for (Target target : targets) {
      Optional<InvocationRange> key =
          Optional.ofNullable(target.isInClassTemplate() ? target.range : null);
      groups.computeIfAbsent(key, range -> new ArrayList<>()).add(target);
    }
    return groups.values().stream().map(Target::batch).toList();
  }

  /** The request that runs these in one execution. */
  public static Message batch(List<Target> targets) {
    Target first = targets.get(0);
    if (first.test.engine().equals(CALL)) {
      return new Message(Protocol.CALL)
          .with("class", first.scanClass)
          .with("id", first.test.id())
          .with("uid", first.test.uniqueId());
    }
    Message batch = new Message(Protocol.BATCH);
    Set<String> engines = new LinkedHashSet<>();
    Set<String> classes = new LinkedHashSet<>();
    for (Target target : targets) {
      engines.add(target.test.engine());
      if (List.of(JUPITER, TestApi.ENGINE, "testng").contains(target.test.engine())) {
        batch.withAll("uid", target.uniqueIds());
      } else {
        // Other engines' unique ids need not be the same in the next JVM.
        classes.add(target.scanClass);
      }
    }
    if (!classes.isEmpty()) {
      targets.forEach(target -> batch.with("only", target.test.id()));
    }
    return batch.withAll("engine", engines).withAll("class", classes);
  }

  /** By unique id, not {@code selectIteration}: that reaches nested containers and old versions. */
  private List<String> uniqueIds() {
    if (range == null || !isDivisible()) {
      return List.of(requireNonNull(test.uniqueId()));
    }
    List<String> uniqueIds = new ArrayList<>();
    for (int index = range.from(); index < range.from() + range.count(); index++) {
      Deque<Integer> indices = new ArrayDeque<>(range.path());
      indices.add(index);
      uniqueIds.addAll(uniqueIds(indices));
    }
    return uniqueIds;
  }

  /** The first indices are those of enclosing class templates, and the rest are the method's. */
  private List<String> uniqueIds(Deque<Integer> indices) {
    StringJoiner id = new StringJoiner("/");
    for (String segment : requireNonNull(test.uniqueId()).split("/")) {
      id.add(segment);
      if (segment.contains(CLASS_TEMPLATE) && !indices.isEmpty()) {
        id.add("[class-template-invocation:#" + indices.remove() + "]");
      }
    }
    while (indices.size() > 1) {
      id.add("[dynamic-container:#" + indices.remove() + "]");
    }
    if (indices.isEmpty()) {
      return List.of(id.toString());
    }
    Stream<String> types =
        is("test-template")
            ? Stream.of("test-template-invocation")
            : Stream.of("dynamic-test", "dynamic-container");
    return types.map(type -> id + "/[" + type + ":#" + indices.element() + "]").toList();
  }
}
