package dev.isorun.internal.runner.select;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.Selection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Patterns that include and exclude, each of which may be a list with commas and {@code !}. */
public final class TestFilter implements LateSelection {
  private final List<TestPattern> includes = new ArrayList<>();
  private final List<TestPattern> excludes = new ArrayList<>();

  private final RecordedIds recorded;

  /** Spares a long list of patterns from being tried on every test. */
  private final Map<String, List<TestPattern>> includesByClass = new ConcurrentHashMap<>();

  /** With no pattern to include, all is included. */
  public TestFilter(List<String> included, List<String> excluded) {
    this(included, List.of(), excluded);
  }

  /** The recorded tests are included beside those that the patterns match. */
  public TestFilter(
      List<String> included, List<Selection.RecordedTest> recorded, List<String> excluded) {
    this.recorded = new RecordedIds(recorded);
    included.forEach(list -> add(list, includes, excludes));
    excluded.forEach(list -> add(list, excludes, includes));
  }

  private static void add(String list, List<TestPattern> plain, List<TestPattern> negated) {

    List<TestPattern> whole = PatternParser.displayNames(list);
    plain.addAll(whole);
    try {
      addParts(list, plain, negated);
    } catch (UsageException e) {
      if (whole.isEmpty()) {
        throw e;
      }
    }
  }

  private static void addParts(String list, List<TestPattern> plain, List<TestPattern> negated) {
    List<String> parts = PatternParser.split(list, ',');
    for (String part : parts) {
      // An id can end with a space.
      String text = parts.size() == 1 ? part.stripLeading() : part.strip();
      if (text.startsWith("!")) {
        negated.addAll(PatternParser.parse(text.substring(1).strip()));
      } else if (!text.isEmpty()) {
        plain.addAll(PatternParser.parse(text));
      }
    }
  }

  private boolean includesAll() {
    return includes.isEmpty() && recorded.isEmpty();
  }

  /**
   * Whether a pattern names this class, as opposed to matching any class, as {@code #method} does.
   */
  public boolean namesClass(String className) {
    return recorded.namesClass(className)
        || includesFor(className).stream().anyMatch(pattern -> pattern.namesClass(className));
  }

  public boolean mayMatchClass(String className) {
    return (includesAll() || recorded.namesClass(className) || !includesFor(className).isEmpty())
        && excludes.stream().noneMatch(p -> p.takesWholeClasses() && p.matchesClass(className));
  }

  /** The way Surefire reads a build's patterns: the class itself must match, not its outer one. */
  public boolean matchesClassFile(String className) {
    return mayMatchClass(className)
        && (includes.isEmpty()
            || includes.stream().anyMatch(p -> !p.onlyGoogleTest() && p.matchesClass(className)));
  }

  /** For a build's patterns, once a class is in: only those with a method have more to say. */
  public boolean allowsMethod(TestInfo test, String scanClass, IdScope scope) {
    TestInfo inOuter =
        new TestInfo(test.id(), test.uniqueId(), scanClass, test.methodName(), test.displayName());
    return (includes.isEmpty()
            || includesFor(scanClass).stream().anyMatch(p -> p.match(inOuter, scope) != null))
        && excludes.stream().noneMatch(p -> p.methods() != null && p.match(inOuter, scope) != null);
  }

  /**
   * What is selected of a test: nothing, one empty list for all of it, or else the indices of each
   * invocation that was asked for.
   */
  public List<List<Integer>> select(TestInfo test, IdScope scope) {
    Set<List<Integer>> parts = new LinkedHashSet<>(recorded.select(test, scope));
    for (TestPattern pattern : includesFor(test)) {
      List<Integer> indices = included(pattern, test, scope);
      if (indices != null) {
        parts.add(indices);
      }
    }
    for (TestPattern pattern : excludes) {
      List<Integer> indices = pattern.match(test, scope);
      if (indices != null && !indices.isEmpty()) {
        throw new UsageException(
            "cannot exclude the single invocation '%s': exclude its method, or select the others"
                .formatted(pattern.text()));
      }
      if (indices != null) {
        return List.of();
      }
    }
    return includesAll() || parts.contains(List.<Integer>of())
        ? List.of(List.of())
        : List.copyOf(parts);
  }

  /** Whether an excluding pattern matches the test. */
  public boolean excludes(TestInfo test, IdScope scope) {
    return excludes.stream().anyMatch(pattern -> pattern.match(test, scope) != null);
  }

  /** The texts of the including patterns that match this test. */
  public List<String> matching(TestInfo test, IdScope scope) {
    return includesFor(test).stream()
        .filter(pattern -> included(pattern, test, scope) != null)
        .map(TestPattern::text)
        .toList();
  }

  private static @Nullable List<Integer> included(
      TestPattern pattern, TestInfo test, IdScope scope) {
    return pattern.mayMatchWithin(test, scope) ? List.of() : pattern.match(test, scope);
  }

  @Override
  public boolean takes(TestInfo test, IdScope scope) {
    if (!test.goesByDisplayName()) {
      return true;
    }
    boolean included =
        includesAll()
            || !recorded.select(test, scope).isEmpty()
            || includes.stream().anyMatch(pattern -> pattern.match(test, scope) != null);
    return included && !excludes(test, scope);
  }

  @Override
  public @Nullable String recordedInvocation(String id) {
    return recorded.invocationOf(id);
  }

  /**
   * The including patterns that are not among the {@code used} ones. A text with commas is read
   * both as one display name and as a list, and either reading will do.
   */
  public List<String> unused(Set<String> used) {
    return includes.stream()
        .map(TestPattern::text)
        .filter(text -> !used.contains(text))
        .filter(
            text ->
                used.stream().noneMatch(other -> isInList(text, other) || isInList(other, text)))
        .distinct()
        .toList();
  }

  private static boolean isInList(String part, String list) {
    return PatternParser.split(list, ',').stream().map(String::strip).anyMatch(part::equals);
  }

  private List<TestPattern> includesFor(TestInfo test) {
    // A case also goes by the name of CTest's test.
    return test.ctestName() != null
        ? includes
        : includesFor(requireNonNullElse(test.className(), test.id()));
  }

  private List<TestPattern> includesFor(String className) {
    return includesByClass.computeIfAbsent(
        className, name -> includes.stream().filter(p -> p.mayMatchClass(name)).toList());
  }
}
