package dev.isorun.internal.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.SecretNames;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.worker.TestNames;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** Forks a test, and tells JUnit how it went as if it had run here. */
final class Relay {
  /** The last segment in the unique id of an invocation or a cell. */
  static final String RESULT = "result";

  private final Forker forker;
  private final EngineExecutionListener listener;

  Relay(Forker forker, EngineExecutionListener listener) {
    this.forker = forker;
    this.listener = listener;
  }

  /**
   * Unless their names end in an index, Surefire takes a method's results for reruns of one test.
   */
  static String numbered(String name, int number) {
    return name.matches("(?s).*\\[\\d+]") ? name : name + "[" + number + "]";
  }

  void run(ForkedNode node) {
    listener.executionStarted(node);
    TestExecutionResult result;
    try {
      result = fork(node);
    } catch (UsageException | SetupException | UncheckedIOException e) {
      result = TestExecutionResult.failed(e);
    }
    listener.executionFinished(node, result);
  }

  private TestExecutionResult fork(ForkedNode node) {
    DeclaredSettings own = DeclaredSettings.parse(node.declarations);
    MethodSource method = (MethodSource) node.getSource().orElseThrow();
    UniqueId inFork = requireNonNull(node.inFork);
    TestInfo test =
        new TestInfo(
            TestNames.idOf(inFork),
            inFork.toString(),
            method.getClassName(),
            method.getMethodName(),
            node.getDisplayName());
    List<TestExecutionResult> results = new ArrayList<>();
    for (SortedMap<String, @Nullable String> cell : own.cells()) {
      forker.run(
          new Target(test, method.getClassName(), null),
          own,
          cell,
          Map.of(),
          ended -> {
            if (node.isTest()) {
              ended.replayOutput();
              results.add(result(ended));
            } else {
              addChild(node, test, label(own, cell), ended);
            }
          });
    }
    return results.stream()
        .max(Comparator.comparing(TestExecutionResult::getStatus))
        .orElse(TestExecutionResult.successful());
  }

  /** As in an id: a secret value is shown as its number. */
  private static String label(DeclaredSettings own, Map<String, @Nullable String> cell) {
    StringJoiner axes = new StringJoiner(",", "{", "}").setEmptyValue("");
    cell.forEach(
        (name, value) -> {
          String shown = requireNonNullElse(value, TestId.UNSET);
          if (value != null && SecretNames.includes(name)) {
            List<@Nullable String> values = new ArrayList<>(requireNonNull(own.matrix().get(name)));
            values.remove(null);
            shown = SecretNames.MASK + (values.indexOf(value) + 1);
          }
          axes.add(name + "=" + shown);
        });
    return axes.toString();
  }

  private void addChild(ForkedNode node, TestInfo test, String axes, EndedTest ended) {
    TestId id = ended.outcome().test().parsedId();
    String indices = id.upTo(0).equals(test.parsedId()) ? id.withoutConfig().suffixes() : " " + id;
    String name =
        ((indices.isEmpty() ? "" : ended.outcome().test().displayName() + " ") + axes).strip();
    ForkedNode child =
        new ForkedNode(
            node.getUniqueId().append(RESULT, "#" + (node.getChildren().size() + 1)),
            name.isEmpty() ? node.getDisplayName() : name,
            node.getSource().orElseThrow(),
            node.getTags(),
            TestDescriptor.Type.TEST,
            null,
            List.of());
    node.addChild(
        child.reportedAs(
            numbered(
                node.getLegacyReportingName() + axes + indices, node.getChildren().size() + 1)));
    listener.dynamicTestRegistered(child);
    listener.executionStarted(child);
    ended.replayOutput();
    listener.executionFinished(child, result(ended));
  }

  private static TestExecutionResult result(EndedTest ended) {
    return switch (ended.outcome().verdict().kind()) {
      case PASSED -> TestExecutionResult.successful();
      case SKIPPED -> TestExecutionResult.aborted(ended.thrown());
      case FAILED, CRASHED, TIMED_OUT, NOT_RUN -> TestExecutionResult.failed(ended.thrown());
    };
  }
}
