package dev.isorun.internal.runner.repro;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.runner.plan.Plan;

/** An id on the command line names no test. */
public final class NoSuchTestException extends RuntimeException {
  private static final long serialVersionUID = 1;

  NoSuchTestException(String id) {
    super("no test matched " + ShellWords.quote(id) + ". `isorun list` shows the ids");
  }

  /** Why a plan that was made for this id does not have it: its class may be broken. */
  public static RuntimeException in(Plan plan, String id) {
    if (plan.broken().isEmpty()) {
      return new NoSuchTestException(id);
    }
    Plan.Broken broken = plan.broken().get(0);
    String trace = broken.verdict().trace() == null ? "" : "\n" + broken.verdict().trace();
    return new SetupException(broken.test().id() + ": " + broken.verdict().message() + trace);
  }
}
