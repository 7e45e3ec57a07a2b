package dev.isorun.internal.api;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.worker.SavedThrowables;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * A forked test's outcome, valid while its fork's files are there.
 *
 * @param throwables where the fork saved what its tests threw
 */
public record EndedTest(TestOutcome outcome, long pid, Path throwables) {
  /** A stack trace or a thread dump that exists only as text. */
  private static final class InFork extends Exception {
    private static final long serialVersionUID = 1;

    InFork(String text) {
      super(text, null, false, false);
    }

    @Override
    public String toString() {
      return "in the fork: " + getMessage();
    }
  }

  /** A class of its own, so that this one loads in a program that has no JUnit. */
  private static final class Skip {
    static Throwable of(String reason) {
      return new TestAbortedException(reason);
    }
  }

  public String stdout() {
    return outcome.printed(TestOutcome::stdout);
  }

  public String stderr() {
    return outcome.printed(TestOutcome::stderr);
  }

  /** Prints what the test printed, and its warnings. */
  public void replayOutput() {
    print(stdout(), System.out);
    print(stderr(), System.err);
    outcome.warnings().forEach(warning -> System.err.println("isorun: warning: " + warning));
  }

  private static void print(String text, PrintStream to) {
    to.print(text.isEmpty() || text.endsWith("\n") ? text : text + "\n");
    to.flush();
  }

  /** What the test threw, or else a throwable that tells of its verdict. */
  public Throwable thrown() {
    Verdict verdict = outcome.verdict();
    String message = requireNonNullElse(verdict.message(), "skipped");
    Throwable saved = saved();
    if (saved != null && outcome.ranks().isEmpty()) {
      return saved;
    }
    Throwable standIn =
        verdict.kind() == Verdict.Kind.SKIPPED ? Skip.of(message) : new AssertionError(message);
    if (saved != null) {
      // The message has to name the rank.
      standIn.initCause(saved);
    } else if (verdict.trace() != null) {
      // Not in the message, which build tools repeat in their summaries.
      standIn.addSuppressed(new InFork(verdict.trace()));
    }
    // The frames here say nothing of the test.
    standIn.setStackTrace(new StackTraceElement[0]);
    return standIn;
  }

  private @Nullable Throwable saved() {
    String trace = outcome.verdict().trace();
    if (trace == null) {
      return null;
    }
    try {
      return (Throwable)
          Wire.decode(
              Files.readAllBytes(SavedThrowables.file(throwables.toFile(), trace).toPath()));
    } catch (IOException | RuntimeException | LinkageError e) {
      return null;
    }
  }
}
