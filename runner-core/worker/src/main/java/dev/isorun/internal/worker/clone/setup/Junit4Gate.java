package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import junit.framework.TestCase;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.UniqueId;
import org.junit.runner.Description;
import org.junit.runner.RunWith;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.RunnerScheduler;

/** The gate for JUnit 4, whose runner hands each test to a scheduler once the set-up has run. */
public final class Junit4Gate implements TestGate, RunnerScheduler {
  /** The runners that are known to run every test through their scheduler. */
  private static final Pattern KNOWN_RUNNER =
      Pattern.compile(
          "org\\.junit\\.runners\\.(Block)?JUnit4(ClassRunner)?|org\\.springframework\\..*\\.(SpringRunner|SpringJUnit4ClassRunner)");

  private final Message ownBatch;
  private final Class<?> testClass;
  private final Function<TestDescriptor, String> ids;
  private final Chooser chooser;
  private final Map<String, Object> descriptions = new HashMap<>();
  private List<Description> inOrder = Collections.emptyList();
  private @Nullable ParentRunner<?> classRunner;
  private final Set<Object> chosen = new HashSet<>();
  private int scheduled;

  private Junit4Gate(
      Message ownBatch, Class<?> testClass, Function<TestDescriptor, String> ids, Chooser chooser) {
    this.ownBatch = ownBatch;
    this.testClass = testClass;
    this.ids = ids;
    this.chooser = chooser;
  }

  /** Null for a class that another runner runs. */
  public static @Nullable TestGate of(
      Message ownBatch, Function<TestDescriptor, String> ids, Chooser chooser)
      throws ClassNotFoundException {
    Class<?> type = Class.forName(ownBatch.get("class"), false, ClassLoader.getSystemClassLoader());
    RunWith runner = type.getAnnotation(RunWith.class);
    boolean known =
        runner == null
            ? !TestCase.class.isAssignableFrom(type)
                && Arrays.stream(type.getMethods())
                    .noneMatch(method -> method.getName().equals("suite"))
            : KNOWN_RUNNER.matcher(runner.value().getName()).matches();
    return known ? new Junit4Gate(ownBatch, type, ids, chooser) : null;
  }

  @Override
  public Message wholeClass() {
    return new Message(Protocol.BATCH)
        .withAll("engine", ownBatch.all("engine"))
        .with(
            "uid",
            UniqueId.forEngine(ownBatch.get("engine")).append("runner", testClass.getName()));
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    if (test.getParent().filter(TestDescriptor::isRoot).isPresent()) {
      try {
        for (TestDescriptor child : test.getChildren()) {
          descriptions.put(ids.apply(child), Internals.get(child, "description"));
        }
        // Other than these, it may be the runner of an ignored or invalid class, which runs no
        // test.
        Object runner = Internals.get(test, "runner");
        if (runner instanceof ParentRunner) {
          ((ParentRunner<?>) runner).setScheduler(this);
          classRunner = (ParentRunner<?>) runner;
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("--share-setup does not know this JUnit Vintage engine", e);
      }
    }
    return FilterResult.included(null);
  }

  @Override
  public void schedule(Runnable test) {
    if (chosen.isEmpty()) {
      // Only now, since a project's filter may have removed tests after this one ran.
      inOrder = Objects.requireNonNull(classRunner).getDescription().getChildren();
      for (String wanted : chooser.afterSetUpUnchecked(testClass, true).all("only")) {
        chosen.add(Objects.requireNonNull(descriptions.get(wanted), wanted));
      }
    }
    if (chosen.contains(inOrder.get(scheduled++))) {
      test.run();
    }
  }

  /** A class rule may run the tests again. */
  @Override
  public void finished() {
    scheduled = 0;
  }
}
