package dev.isorun.internal.runner.handover;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.runner.report.JunitTestCase;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Journal;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.schedule.WholeOutput;
import dev.isorun.internal.worker.protocol.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives the Maven extension, or a paused Maven, the events from which Surefire's own reporters
 * write their files. Each is a {@link Message}:
 *
 * <ul>
 *   <li>{@code reruns}, first, if some test was run again;
 *   <li>{@code fork}, with the slot of the one that ran the next class;
 *   <li>{@code stdout} and {@code stderr}, of the test that has started;
 *   <li>a method of Surefire's {@code RunListener}, with each {@code text} of its entry under the
 *       name of its getter, the milliseconds and the stack trace.
 * </ul>
 */
final class SurefireAnswer {
  /** Of the names in the order of {@link SurefireNames}, and then of the message. */
  private static final List<String> GETTERS =
      List.of(
          "getSourceName",
          "getSourceText",
          "getSourceQualifiedName",
          "getName",
          "getNameText",
          "getMessage");

  private final Journal results;
  private final List<ForkRecord> forks;
  private final WholeOutput output;
  private final SurefireNames names;
  private final Consumer<Message> out;

  SurefireAnswer(Journal results, WholeOutput output, SurefireNames names, Consumer<Message> out) {
    this.results = results;
    this.forks = results.forks();
    this.output = output;
    this.names = names;
    this.out = out;
  }

  /** Only ids are held meanwhile, since a result may have much output. */
  void write(Stream<TestResult> tests) {
    Map<String, List<String>> idsOfSet = new LinkedHashMap<>();
    Set<String> setsWithReruns = new HashSet<>();
    AtomicInteger reruns = new AtomicInteger();
    tests.forEach(
        test -> {
          if (!test.outcome().empty()) {
            idsOfSet.computeIfAbsent(names.setOf(test), set -> new ArrayList<>()).add(test.id());
          }
          if (failedAttempts(test).findAny().isPresent()) {
            setsWithReruns.add(names.setOf(test));
            reruns.accumulateAndGet(test.attempts().size(), Math::max);
          }
        });

    if (reruns.get() > 0) {
      out.accept(new Message("reruns").with("count", reruns));
    }

    for (Map.Entry<String, List<String>> set : idsOfSet.entrySet()) {
      // A report has the tests of every round and the counts of the last, so that one has them all.
      if (setsWithReruns.contains(set.getKey()) && names.reportsReruns()) {
        writeRound(set.getValue(), test -> failedAttempts(test).toList());
      }
      writeRound(set.getValue(), test -> List.of(test.outcome()));
    }
  }

  private static Stream<Outcome> failedAttempts(TestResult test) {
    return test.attempts().stream().filter(attempt -> attempt.status().isFailure());
  }

  private void writeRound(List<String> ids, Function<TestResult, List<Outcome>> attempts) {
    TestResult first = results.find(ids.get(0)).orElseThrow();
    Integer fork = first.outcome().fork();
    out.accept(new Message("fork").with("slot", fork == null ? 1 : forks.get(fork).slot()));
    write("testSetStarting", names.ofSet(first), "", 0, "");
    long millis = 0;
    for (String id : ids) {
      TestResult test = results.find(id).orElseThrow();
      for (Outcome attempt : attempts.apply(test)) {
        writeAttempt(test, attempt);
        millis += attempt.durationMs();
      }
    }
    write("testSetCompleted", names.ofSet(first), "", millis, "");
  }

  private void writeAttempt(TestResult test, Outcome attempt) {
    List<String> entry = names.ofTest(test);
    write("testStarting", entry, "", 0, "");
    if (test.ranks().isEmpty()) {
      TestResult tried = test.with(attempt, List.of(), List.of());
      writeOutput("stdout", output.stdout(tried));
      writeOutput("stderr", output.stderr(tried));
    } else {
      writeOutput("stdout", Stream.of(JunitTestCase.output(test, attempt, Outcome::stdout)));
      writeOutput("stderr", Stream.of(JunitTestCase.output(test, attempt, Outcome::stderr)));
    }
    String message = requireNonNullElse(attempt.message(), "");
    long millis = attempt.durationMs();
    switch (attempt.status()) {
      case PASSED, FLAKY -> write("testSucceeded", entry, "", millis, "");
      case SKIPPED -> write("testSkipped", entry, message, millis, "");
      case NOT_RUN -> write("testSkipped", entry, "not run: " + message, millis, "");
      case FAILED, CRASHED, TIMED_OUT -> {
        String trace = requireNonNullElse(attempt.stackTrace(), "");
        if (attempt.status() != Status.FAILED || trace.isEmpty()) {
          // Where there is no exception, the status stands for its class.
          trace = attempt.status().key() + ": " + message + "\n" + trace;
        } else {
          // Surefire reports the exception's class apart from its message.
          String thrown = trace.split("[:\\s]", 2)[0];
          message = message.replaceFirst("^" + Pattern.quote(thrown) + "(: |$)", "");
        }
        write(
            JunitTestCase.isError(attempt) ? "testError" : "testFailed",
            entry,
            message,
            millis,
            trace);
      }
    }
  }

  private void writeOutput(String stream, Stream<String> pieces) {
    BuildAnswer.printed(stream, pieces).forEach(out);
  }

  private void write(String call, List<String> entry, String message, long millis, String trace) {
    Message event = new Message(call).with("millis", Math.min(millis, Integer.MAX_VALUE));
    List<String> texts = Stream.concat(entry.stream(), Stream.of(message)).toList();
    for (int i = 0; i < texts.size(); i++) {
      if (!texts.get(i).isEmpty()) {
        event.withPair("text", GETTERS.get(i), texts.get(i));
      }
    }
    out.accept(event.with("trace", trace));
  }
}
