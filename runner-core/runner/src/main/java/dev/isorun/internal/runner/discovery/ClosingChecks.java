package dev.isorun.internal.runner.discovery;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells whether the code that runs after or around a class's tests judges them together, as an
 * assertion in {@code @AfterAll} or a time limit in a class rule does. Such a check can go either
 * way when it sees only some of the tests. Code that only tidies up is none.
 *
 * <p>Calls are followed into the project and its libraries. Code only tidies up if all of it can be
 * read, and none of it asserts or makes an exception of its own.
 */
final class ClosingChecks {
  /** A call, as {@code owner.name(descriptor)}, that fails when something is not as expected. */
  private static final Pattern CHECK =
      Pattern.compile(
          ".*\\.(assert|verify|should[A-Z]).*"
              + "|.*\\.fail\\(.*"
              + "|java/lang/(System|Runtime)\\.(exit|halt).*"
              + "|.*/BDD(Assertions|Mockito)\\.then.*"
              + "|java/lang/AssertionError\\.<init>\\((?!.*(Throwable|Exception);).*"
              + "|org/junit/rules/(Timeout|Verifier|ErrorCollector)\\..*"
              + "|org/junit/internal/runners/statements/FailOnTimeout\\..*");

  /** In a rule's statement, this is a time limit that the project has written itself. */
  private static final Pattern TIMED_WAIT =
      Pattern.compile("java/util/concurrent/\\w*Future\\w*\\.get\\(J.*");

  /** Stands for what an extension may put in JUnit's store, which closes it after the tests. */
  private static final String CLOSERS = "*";

  /** The methods of a rule, a statement or an extension that JUnit calls after the tests. */
  private static final List<String> CALLBACKS =
      List.of("apply", "evaluate", "after", "succeeded", "finished", "afterAll", "close", CLOSERS);

  /** Languages, test frameworks and loggers: only a {@link #CHECK} of theirs judges anything. */
  private static final Pattern NEUTRAL =
      Pattern.compile(
          "(javax?|jdk|sun|kotlin|scala|groovy|junit|ch/qos/logback|io/(quarkus|micronaut)/test"
              + "|org/(junit|testng|mockito|spockframework|codehaus/groovy|slf4j"
              + "|springframework/test|apache/(logging|log4j|commons/(logging|io))))/.*"
              + "|\\[.*");

  /** The ways in which those call code that cannot be told from here. */
  private static final Pattern OPAQUE =
      Pattern.compile(
          "java/(lang/AutoCloseable|io/Closeable)\\.close|java/lang/reflect/Method\\.invoke"
              + "|(java/lang/Runnable|java/util/concurrent/Callable|groovy/lang/Closure)\\..*"
              + "|(java/util/function|kotlin/jvm/functions|org/junit/jupiter/api/function)/.*"
              + "|org/codehaus/groovy/.*/(CallSite\\.call.*|IndyInterface\\.invoke)");

  /** A library guards its arguments with these, and a test checks its results. */
  private static final Pattern PRECONDITIONS = Pattern.compile(".*\\b(Preconditions|Validate)");

  private static final Pattern THROWABLE = Pattern.compile("java/.*(Exception|Error|Throwable)");

  /** With these a library refuses an argument, or passes on what the system has refused. */
  private static final Pattern GUARD =
      Pattern.compile(
          "java/(io|nio/file)/.*|java/lang/(IllegalArgument|NullPointer|.*IndexOutOfBounds)Exception");

  private static final Pattern RULE_OR_EXTENSION =
      Pattern.compile("org/junit/(rules|jupiter/api/extension)/.*");

  private record Place(String type, String method) {}

  private final CompiledCode code;
  private final String testClass;

  ClosingChecks(CompiledCode code, String testClass) {
    this.code = code;
    this.testClass = testClass.replace('.', '/');
  }

  /** {@code endings} are where to start reading, each as {@code class#method}. */
  boolean anyIn(Collection<String> endings) {
    Deque<Place> pending = new ArrayDeque<>();
    for (String ending : endings) {
      String[] parts = ending.split("#", 2);
      pending.add(new Place(parts[0].replace('.', '/'), parts[1]));
    }
    Set<Place> seen = new HashSet<>();
    while (!pending.isEmpty()) {
      Place place = pending.remove();
      if (!seen.add(place)) {
        continue;
      }
      if (place.method().equals(CLOSERS) && isTestCode(place.type())) {
        code.closersOf(place.type()).stream()
            .filter(closer -> isTestCode(closer.owner()))
            .forEach(closer -> pending.add(new Place(closer.owner(), closer.name())));
      }
      for (CompiledCode.Method method : code.methods(place.type(), place.method())) {
        if (checks(method)) {
          return true;
        }
        follow(method, pending);
      }
    }
    return false;
  }

  private boolean isTestCode(String type) {
    return code.isBeside(type, testClass);
  }

  private boolean isRead(String owner) {
    return isTestCode(owner)
        || !(NEUTRAL.matcher(owner).matches() || PRECONDITIONS.matcher(owner).matches());
  }

  private boolean checks(CompiledCode.Method method) {
    // What an initializer throws, it throws before the tests.
    if (!method.isInitializer() && isRead(method.owner()) && mayThrow(method)) {
      return true;
    }
    return method.calls().stream()
        .map(call -> call.owner() + "." + call.name() + call.descriptor())
        .anyMatch(
            call ->
                CHECK.matcher(call).matches()
                    || (method.name().equals("evaluate") && TIMED_WAIT.matcher(call).matches()));
  }

  private boolean mayThrow(CompiledCode.Method method) {
    boolean inTest = isTestCode(method.owner());
    return method.calls().stream()
        .anyMatch(
            call ->
                isUnreadable(call)
                    || (inTest && PRECONDITIONS.matcher(call.owner()).matches())
                    || (makesOwnException(call)
                        && (inTest || !GUARD.matcher(call.owner()).matches())));
  }

  /** One that wraps no other. Another method may be the one to throw it. */
  private boolean makesOwnException(CompiledCode.Call call) {
    return call.name().equals("<init>")
        && !call.descriptor().matches(".*(Throwable|Exception);.*")
        && code.withSupertypes(call.owner()).stream().anyMatch(THROWABLE.asMatchPredicate());
  }

  /** Whether the body is chosen only at run time, by an object other than the test itself. */
  private boolean isUnreadable(CompiledCode.Call call) {
    if (!isRead(call.owner())) {
      return OPAQUE.matcher(call.owner() + "." + call.name()).matches();
    }
    List<CompiledCode.Method> targets = code.methods(call.owner(), call.name());
    return !targets.isEmpty()
        && targets.stream().noneMatch(CompiledCode.Method::hasBody)
        && !code.withSupertypes(testClass).contains(call.owner());
  }

  /** Of what an initializer does outside the test code, only this matters after the tests. */
  private boolean makesRuleOrExtension(CompiledCode.Call call) {
    String made =
        call.name().equals("<init>") ? call.owner() : call.descriptor().replaceAll(".*\\)L?|;", "");
    return code.withSupertypes(made).stream().anyMatch(RULE_OR_EXTENSION.asMatchPredicate());
  }

  private void follow(CompiledCode.Method method, Deque<Place> pending) {
    for (CompiledCode.Call call : method.calls()) {
      String owner = call.owner();
      boolean matters = !method.isInitializer() || isTestCode(owner) || makesRuleOrExtension(call);
      // What a test framework does with its own libraries is as neutral as the framework.
      if (!owner.equals(method.owner()) && !(isRead(method.owner()) && isRead(owner) && matters)) {
        continue;
      }
      pending.add(new Place(owner, call.name()));
      if (call.name().equals("<init>")) {
        CALLBACKS.forEach(callback -> pending.add(new Place(owner, callback)));
      } else if (code.withSupertypes(testClass).contains(owner)) {
        // The test class may override it.
        pending.add(new Place(testClass, call.name()));
      }
    }
    method.ruleHolders().stream()
        .filter(this::isTestCode)
        .forEach(holder -> pending.add(new Place(holder, "<clinit>")));
  }
}
