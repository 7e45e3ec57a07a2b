package dev.isorun.internal.probe;

import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.plugin.ContextEnabled;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;

/**
 * A configured Surefire or Failsafe mojo of any release since 2.12, which Maven is about to
 * execute. It is asked what it would run, and can then be kept from running it.
 */
public final class SurefireMojo {
  private final MojoExecutionEvent event;
  private final Reflected mojo;

  /** This release of the plugin lacks something that isorun calls. */
  public static final class UnknownReleaseException extends MojoExecutionException {
    private static final long serialVersionUID = 1L;

    UnknownReleaseException(String message, Throwable cause) {
      super(message, cause);
    }
  }

  /** What the plugin had noted of its executions before this one was asked anything. */
  private final Set<?> notedBefore;

  public SurefireMojo(MojoExecutionEvent event) {
    this.event = event;
    this.mojo = new Reflected(event.getMojo());
    this.notedBefore = new HashSet<Object>(pluginContext().keySet());
  }

  private Map<?, ?> pluginContext() {
    return ((ContextEnabled) event.getMojo()).getPluginContext();
  }

  /** Lets the mojo run its tests, which after {@link #describe} it would take for done. */
  public void handBack() {
    pluginContext().keySet().retainAll(notedBefore);
  }

  /** Whether this is a goal of Surefire or Failsafe that runs tests. */
  public static boolean runsTests(MojoExecution execution) {
    return runsTests(execution.getArtifactId(), execution.getGoal());
  }

  /** Whether this step is in one of the three phases in which a module's services are up. */
  public static boolean isAroundIntegrationTests(MojoExecution execution) {
    return String.valueOf(execution.getLifecyclePhase()).endsWith("integration-test");
  }

  static boolean runsTests(String plugin, String goal) {
    return (plugin + ":" + goal)
        .matches("maven-surefire-plugin:test|maven-failsafe-plugin:integration-test");
  }

  /**
   * Adds the facts of this execution. Returns whether it has tests to run. If it has none, the mojo
   * should be left to execute: it then skips, or fails under {@code failIfNoTests}, by itself.
   */
  public boolean describe(Message facts) throws MojoExecutionException {
    return ask(
        () -> {
          if (mojo.call("isSkipExecution").isTrue()) {
            facts.with("skippedBy", Boolean.TRUE.equals(mojo.get("skip")) ? "skip" : "skipTests");
            return false;
          }
          if (mojo.has("commandLineOptions", 0)) {
            mojo.set("cli", mojo.call("commandLineOptions").target());
          }
          mojo.call("setupStuff");
          if (!mojo.hasField("skip")
              || !(mojo.has("handleSummary", 1) || mojo.has("handleSummary", 2))) {
            throw new NoSuchMethodException("handleSummary");
          }
          runResult();
          SurefireReader reader = new SurefireReader(event, mojo, facts);
          List<String> classes = reader.scan();
          boolean hasTests = !classes.isEmpty() || !mojo.elements("suiteXmlFiles").isEmpty();
          if (hasTests
              && (!mojo.call("verifyParameters").isTrue()
                  || mojo.call("hasExecutedBefore").isTrue())) {
            return false;
          }
          reader.read(classes, hasTests);
          return hasTests;
        });
  }

  /** Makes the mojo do nothing when Maven executes it, and not say that tests were skipped. */
  public void disable() throws MojoExecutionException {
    ask(
        () -> {
          mojo.set("skip", true);
          event.getMojo().setLog(silent(org.apache.maven.plugin.logging.Log.class));
          if (mojo.has("getConsoleLogger", 0)) {
            Constructor<?> console =
                mojo.call("getConsoleLogger").target().getClass().getConstructors()[0];
            mojo.set("consoleLogger", console.newInstance(silent(console.getParameterTypes()[0])));
          }
          return true;
        });
  }

  /** Undoes {@link #disable}, because a build cache records a mojo's parameters after it ran. */
  public void enable() throws MojoExecutionException {
    ask(
        () -> {
          mojo.set("skip", false);
          return true;
        });
  }

  private static <T> T silent(Class<T> logger) {
    return Reflected.answering(logger, Collections.emptyMap());
  }

  /** Call before the tests run, to learn in time that their reports could not be written. */
  public void checkReporters() throws MojoExecutionException {
    ask(
        () -> {
          new SurefireReports(mojo).close();
          return true;
        });
  }

  /** Has the mojo's own reporters write the reports of the runner's answer. Returns its counts. */
  public Message report(Path answer) throws MojoExecutionException {
    try (Stream<String> lines = Files.lines(answer)) {
      Iterator<Message> events = lines.map(Message::decode).iterator();
      Message counts = events.next();
      ask(
          () -> {
            SurefireReports reports = new SurefireReports(mojo);
            while (events.hasNext()) {
              reports.on(events.next());
            }
            reports.close();
            return true;
          });
      return counts;
    } catch (IOException e) {
      throw new MojoExecutionException("cannot read isorun's results: " + e, e);
    }
  }

  /**
   * Hands the mojo the outcome of its tests. Surefire then fails the build, unless told to ignore
   * failures, and Failsafe writes the summary that its {@code verify} goal reads.
   *
   * @param counts the first line of the runner's answer
   */
  public void finish(Message counts, boolean passed) throws MojoExecutionException {
    ask(
        () -> {
          // Surefire 2 does this as it starts its provider, so that -Dtest=Class#noMethod fails.
          if (mojo.call("getEffectiveFailIfNoTests").isTrue()) {
            mojo.set("failIfNoTests", true);
          }
          Reflected result = resultOf(counts, passed);
          if (mojo.has("handleSummary", 2)) {
            mojo.call("handleSummary", result.target(), null);
          } else {
            Reflected summary = mojo.type("org.apache.maven.plugin.surefire.Summary").create();
            summary.call("registerRunResult", result.target());
            mojo.call("handleSummary", summary.target());
          }
          return true;
        });
  }

  private Reflected resultOf(Message counts, boolean passed) throws ReflectiveOperationException {
    int failures = (int) counts.number("failures");
    // The mojo sees only counts, so one stands for any other reason not to pass.
    int errors = Math.max((int) counts.number("errors"), passed || failures > 0 ? 0 : 1);
    // Failsafe writes no summary of a run without tests, even of one that failed.
    int tests = Math.max((int) counts.number("tests"), errors);
    int skipped = (int) counts.number("skipped");
    int flakes = (int) counts.number("flakes");
    Reflected type = runResult();
    return type.canCreate(7)
        ? type.create(
            tests,
            errors,
            failures,
            skipped,
            flakes,
            counts.find("unforgivable"),
            counts.flag("timedOut"))
        : type.create(tests, errors, failures, skipped);
  }

  private Reflected runResult() throws ClassNotFoundException {
    return mojo.type(
        "org.apache.maven.surefire.api.suite.RunResult",
        "org.apache.maven.surefire.suite.RunResult");
  }

  private interface Question {
    boolean ask() throws ReflectiveOperationException;
  }

  private boolean ask(Question question) throws MojoExecutionException {
    try {
      return question.ask();
    } catch (InvocationTargetException e) {
      // The mojo's own objection, which would have failed the build in any case.
      Throwable cause = e.getTargetException();
      throw new MojoExecutionException(
          cause.getMessage() == null ? cause.toString() : cause.getMessage(), cause);
    } catch (ReflectiveOperationException | IllegalArgumentException | ClassCastException e) {
      MojoExecution execution = event.getExecution();
      throw new UnknownReleaseException(
          String.format(
              "isorun cannot work with %s %s, which differs from the releases 2.12 to 3.6: %s",
              execution.getArtifactId(), execution.getVersion(), e),
          e);
    }
  }
}
