package dev.isorun.internal.runner.select;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of Surefire's {@code -Dtest} patterns, or an id with any of its parts left out. A null part
 * takes everything.
 *
 * @param onlyGoogleTest whether this reading of the text selects no Java test
 * @param classes matches a class's path without {@code .class}
 * @param enclosing matches the top-level class of what {@code classes} matches, where that differs
 * @param uniqueId set instead of a class and method, for a test that has neither
 * @param cell the axes that a cell must have, as they are written in an id
 */
public record TestPattern(
    String text,
    boolean onlyGoogleTest,
    @Nullable String module,
    @Nullable Pattern classes,
    @Nullable Pattern enclosing,
    @Nullable Pattern methods,
    @Nullable String types,
    @Nullable String uniqueId,
    List<Integer> indices,
    @Nullable String config,
    List<String> cell) {

  TestPattern forGoogleTest() {
    return new TestPattern(
        text, true, module, classes, enclosing, methods, types, uniqueId, indices, config, cell);
  }

  /** Whether the class may hold a test that this selects. */
  public boolean mayMatchClass(String className) {
    return matchesClassOrOuter(className) || namesClass(className);
  }

  /**
   * Whether it causes the class to be discovered. As in Surefire, naming a class does not include
   * its static members.
   */
  boolean namesClass(String className) {
    return !onlyGoogleTest
        && classes != null
        && (matchesClass(className)
            || (enclosing != null && enclosing.matcher(className.replace('.', '/')).matches()));
  }

  /** Whether it takes every test of the classes that it matches. */
  boolean takesWholeClasses() {
    return module == null
        && methods == null
        && uniqueId == null
        && indices.isEmpty()
        && config == null
        && cell.isEmpty();
  }

  boolean matchesClass(String className) {
    String path = className.replace('.', '/');
    // Surefire matches a regular expression against the name of the class file.
    return classes == null
        || classes.matcher(path).matches()
        || (text.startsWith("%regex[") && classes.matcher(path + ".class").matches());
  }

  private boolean matchesClassOrOuter(String className) {
    int nested = className.lastIndexOf('$');
    return matchesClass(className)
        || (nested > 0 && matchesClassOrOuter(className.substring(0, nested)));
  }

  /**
   * Null if it does not select the test. Otherwise the indices of the invocation that it asks for
   * beneath the test, which are empty for all of it.
   */
  @Nullable List<Integer> match(TestInfo test, IdScope scope) {
    if (!matchesScope(test, scope) || !matchesName(test)) {
      return null;
    }
    List<Integer> own = test.parsedId().indices();
    int shared = Math.min(own.size(), indices.size());
    return own.subList(0, shared).equals(indices.subList(0, shared))
        ? indices.subList(shared, indices.size())
        : null;
  }

  /** Whether the test, when it runs, may turn out to hold one that this selects. */
  boolean mayMatchWithin(TestInfo test, IdScope scope) {
    if (!matchesScope(test, scope) || !test.mayHoldNamedTests()) {
      return false;
    }
    if (uniqueId != null) {
      return uniqueId.startsWith(test.uniqueId() + "/");
    }
    if (methods == null
        || types != null
        || !indices.isEmpty()
        || !matchesClass(requireNonNull(test.className()))) {
      return false;
    }
    if (test.methodName() != null && classes == null && methods.pattern().startsWith(".*")) {
      // Any feature's values could make up such a name, which is no reason to run them all.
      return false;
    }
    // A Spock iteration's name begins as its feature's does, up to the first variable.
    Matcher start = methods.matcher(requireNonNullElse(test.methodName(), "").split("#", 2)[0]);
    return start.matches() || start.hitEnd();
  }

  private boolean matchesScope(TestInfo test, IdScope scope) {
    return (!onlyGoogleTest || test.engine().equals(TestInfo.GOOGLE_TEST))
        && (module == null || scope.isInModule(module))
        && (config == null || namesConfig(config, test, scope))
        && (cell.isEmpty() || TestId.axes(scope.cell()).containsAll(cell));
  }

  /** A {@code TestConfig} that runs in a config of the file has both names, its own first. */
  private static boolean namesConfig(String name, TestInfo test, IdScope scope) {
    String own = test.ownConfig();
    return name.equals(scope.config())
        || name.equals(own)
        || (own != null && scope.config() != null && name.equals(own + "@" + scope.config()));
  }

  private boolean matchesName(TestInfo test) {
    if (uniqueId != null) {
      TestId wanted = TestId.parse(uniqueId);
      String prefix =
          wanted.reportingClass().isPresent() ? wanted.containers().get(0).name() : uniqueId;
      return test.uniqueId() != null && test.uniqueId().startsWith(prefix);
    }
    String className = requireNonNullElse(test.className(), test.id());
    if (methods == null) {
      String inCTest = test.ctestName();
      return matchesClassOrOuter(className) || (inCTest != null && matchesClass(inCTest));
    }
    if (test.goesByDisplayName()
        && matchesClassOrOuter(className)
        && methods.matcher(test.displayName()).matches()) {
      return true;
    }
    if (test.methodName() == null
        || !matchesClass(className)
        || !methods.matcher(test.methodName()).matches()) {
      return false;
    }
    String id = test.parsedId().name();
    boolean hasTypes = id.endsWith(")") && !id.endsWith("\\)");
    return types == null || (types.isEmpty() ? !hasTypes : id.endsWith("(" + types + ")"));
  }
}
