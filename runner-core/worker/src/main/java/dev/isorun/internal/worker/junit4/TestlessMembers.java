package dev.isorun.internal.worker.junit4;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.Ignore;
import org.junit.experimental.runners.Enclosed;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.Suite;

/**
 * Runs the members of a suite that have no tests. JUnit 4 fails each of them, where the Vintage
 * engine, which runs the suite's other members, leaves them out.
 */
final class TestlessMembers extends Runner {
  private final Description description;
  private final List<Runner> members = new ArrayList<>();

  private TestlessMembers(Class<?> suite) {
    this.description = Description.createSuiteDescription(suite);
    addMembers(suite, new HashSet<>());
  }

  /** Null if the class has no such member. */
  static @Nullable Runner of(Class<?> suite) {
    TestlessMembers runner = new TestlessMembers(suite);
    return runner.members.isEmpty() ? null : runner;
  }

  private void addMembers(Class<?> suite, Set<Class<?>> visited) {
    for (Class<?> member : membersOf(suite)) {
      if (!visited.add(member) || member.isAnnotationPresent(Ignore.class)) {
        continue;
      }
      if (member.isAnnotationPresent(RunWith.class)) {
        addMembers(member, visited);
      } else if (!Junit4Engine.hasTests(member)
          && Arrays.stream(member.getMethods()).noneMatch(m -> m.getName().equals("suite"))) {
        Runner runner = Request.aClass(member).getRunner();
        members.add(runner);
        description.addChild(runner.getDescription());
      }
    }
  }

  /** Read from the class, because making the suite's runner would call its members' code again. */
  private static Class<?>[] membersOf(Class<?> suite) {
    RunWith runWith = suite.getAnnotation(RunWith.class);
    Suite.SuiteClasses listed = suite.getAnnotation(Suite.SuiteClasses.class);
    if (runWith == null || suite.isAnnotationPresent(Ignore.class)) {
      return new Class<?>[0];
    }
    if (runWith.value() == Enclosed.class) {
      return Arrays.stream(suite.getClasses())
          .filter(member -> !Modifier.isAbstract(member.getModifiers()))
          .toArray(Class<?>[]::new);
    }
    return runWith.value() == Suite.class && listed != null ? listed.value() : new Class<?>[0];
  }

  @Override
  public Description getDescription() {
    return description;
  }

  @Override
  public void run(RunNotifier notifier) {
    members.forEach(member -> member.run(notifier));
  }
}
