package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a mojo's own reporters of tests that isorun has run, as one of its forks would have. So
 * each report has the name, place and form that the plugin's release and settings give it.
 *
 * <p>The runner's {@code SurefireAnswer} describes the events.
 */
final class SurefireReports {
  private static final String REPORT = "org.apache.maven.surefire.api.report.";
  private static final String OLD_REPORT = "org.apache.maven.surefire.report.";
  private static final String[] CALLS = {
    "testSetStarting",
    "testStarting",
    "testSucceeded",
    "testSkipped",
    "testFailed",
    "testError",
    "testSetCompleted"
  };

  private final Reflected mojo;
  private final Reflected configuration;
  private final Map<Integer, Reflected> listenerOfFork = new HashMap<>();
  private Reflected listener;

  /** Writes nothing yet, and throws if this release's reporters are unlike those known here. */
  SurefireReports(Reflected mojo) throws ReflectiveOperationException {
    this.mojo = mojo;
    this.configuration = configuration(mojo);
    // isorun has shown the tests' output already, and keeps its own record of durations.
    PrintStream nowhere =
        new PrintStream(
            new OutputStream() {
              @Override
              public void write(int ignored) {}
            });
    configuration.set("originalSystemOut", nowhere);
    configuration.set("originalSystemErr", nowhere);
    configuration.set("requiresRunHistory", false);
    this.listener = listenerOf(1);
    for (String call : CALLS) {
      if (!listener.has(call, 1)) {
        throw new NoSuchMethodException(call);
      }
    }
    trace("", "", "");
  }

  private static Reflected configuration(Reflected mojo) throws ReflectiveOperationException {
    String getter = "getStartupReportConfiguration";
    List<@Nullable Object> arguments = new ArrayList<>();
    for (Class<?> type : mojo.parameterTypes(getter)) {
      if (type == boolean.class) {
        arguments.add(mojo.call("isForking").target());
      } else if (type == String.class) {
        arguments.add("isorun");
      } else if (type.isInterface()) {
        arguments.add(Reflected.answering(type, Collections.emptyMap()));
      } else {
        // The run order, of which only the file for statistics is wanted.
        arguments.add(
            type.getConstructor(String.class, File.class)
                .newInstance("alphabetical", new File("unused")));
      }
    }
    return mojo.call(getter, arguments.toArray());
  }

  /** A directory's name may hold the number of the fork. */
  private Reflected listenerOf(int slot) throws ReflectiveOperationException {
    int forks =
        mojo.has("getEffectiveForkCount", 0)
            ? (Integer) mojo.call("getEffectiveForkCount").target()
            : 1;
    int fork = Math.floorMod(slot - 1, Math.max(1, forks)) + 1;
    Reflected known = listenerOfFork.get(fork);
    if (known != null) {
      return known;
    }
    Reflected type = mojo.type("org.apache.maven.plugin.surefire.report.DefaultReporterFactory");
    Reflected factory;
    if (type.canCreate(2)) {
      Object log =
          mojo.type("org.apache.maven.plugin.surefire.log.api.NullConsoleLogger").create().target();
      factory =
          type.canCreate(3) && mojo.call("isForking").isTrue()
              ? type.create(configuration.target(), log, fork)
              : type.create(configuration.target(), log);
    } else {
      factory = type.create(configuration.target());
    }
    Reflected created =
        factory.call(
            factory.has("createReporter", 0) ? "createReporter" : "createTestReportListener");
    listenerOfFork.put(fork, created);
    return created;
  }

  void on(Message event) throws ReflectiveOperationException {
    switch (event.type()) {
      case "reruns":
        // Without this, each attempt would be reported as a test of its own.
        if (configuration.hasField("rerunFailingTestsCount")) {
          configuration.set("rerunFailingTestsCount", (int) event.number("count"));
          listenerOfFork.clear();
        }
        break;
      case "fork":
        listener = listenerOf((int) event.number("slot"));
        break;
      case "stdout":
      case "stderr":
        print(event.get("text"), event.type().equals("stdout"));
        break;
      default:
        listener.call(event.type(), entry(event));
    }
  }

  void close() throws ReflectiveOperationException {
    for (Reflected each : listenerOfFork.values()) {
      if (each.has("close", 0)) {
        each.call("close");
      }
    }
  }

  private void print(String text, boolean stdout) throws ReflectiveOperationException {
    if (listener.has("writeTestOutput", 1)) {
      Reflected entry = type("TestOutputReportEntry").create(text, stdout, false, null, null);
      listener.call("writeTestOutput", entry.target());
    } else if (listener.has("writeTestOutput", 3)) {
      listener.call("writeTestOutput", text, false, stdout);
    } else {
      byte[] bytes = text.getBytes(Charset.defaultCharset());
      listener.call("writeTestOutput", bytes, 0, bytes.length, stdout);
    }
  }

  private Object entry(Message event) throws ReflectiveOperationException {
    Map<String, String> texts = event.pairs("text");
    Map<String, Object> answers = new HashMap<>(texts);
    answers.put(
        "getNameWithGroup", texts.getOrDefault("getName", texts.getOrDefault("getSourceName", "")));
    answers.compute("getReportNameWithGroup", (getter, none) -> texts.get("getSourceText"));
    answers.put("getElapsed", (int) event.number("millis"));
    // The fork's properties are left out, since a build's may hold secrets.
    answers.put("getSystemProperties", Collections.emptyMap());
    if (!event.get("trace").isEmpty()) {
      String message = texts.getOrDefault("getMessage", "");
      String testClass = texts.getOrDefault("getSourceQualifiedName", "");
      answers.put("getStackTraceWriter", trace(message, event.get("trace"), testClass));
    }
    return Reflected.answering(listener.parameterTypes("testSetCompleted")[0], answers);
  }

  private Object trace(String message, String trace, String testClass)
      throws ReflectiveOperationException {
    Map<String, Object> answers = new HashMap<>();
    answers.put("writeTraceToString", trace);
    answers.put("smartTrimmedStackTrace", message);
    answers.put(
        "writeTrimmedTraceToString",
        trace.replaceAll(
            "(?m)^\t+(at (?!(\\S*/)?" + Pattern.quote(testClass) + "[.$])|\\.\\.\\. \\d+).*\\R?",
            ""));
    // The reporters find the exception's class before the colon, if there is a message.
    Throwable thrown = new Throwable(trace.matches("(?s)\\S+:.*") ? message : null);
    Class<?> safe = (Class<?>) type("SafeThrowable").target();
    answers.put("getThrowable", safe.getConstructor(Throwable.class).newInstance(thrown));
    return Reflected.answering((Class<?>) type("StackTraceWriter").target(), answers);
  }

  private Reflected type(String name) throws ClassNotFoundException {
    return mojo.type(REPORT + name, OLD_REPORT + name);
  }
}
