package dev.isorun.internal.runner.order.state;

import dev.isorun.internal.fork.code.ClassIndex;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.state.ProbeProtocol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Names the state by which culprits change a test's verdict, the line that changes it, and code
 * that would put it back. It remembers its answers, since one polluter often has many victims.
 */
public final class StateFinder {
  private static final int MOST_LOCATED = 3;

  private final Map<List<Target>, Known> known = new HashMap<>();

  /** The state, confirmed first, and anything else that there is to say about it. */
  public record Found(List<Finding.State> state, List<String> cures, List<String> notes) {
    public static final Found NOTHING = new Found(List.of(), List.of(), List.of());

    /** Whether undoing some state changed the verdict. */
    public boolean isConfirmed() {
      return state.stream()
          .anyMatch(one -> one.confirmation() != Finding.Confirmation.NOT_RESTORABLE);
    }

    /** Whether it is confirmed, and ends with its JVM. */
    public boolean isInJvm() {
      return isConfirmed() && state.stream().noneMatch(one -> one.name().startsWith("file:"));
    }
  }

  /**
   * What is known about the subject.
   *
   * @param alone how it ends without the culprits
   * @param others the other tests of its suite, nearest first
   */
  public record Question(
      List<Target> culprits,
      Trial alone,
      List<Target> others,
      Function<Target, String> idOf,
      Secrets secrets) {}

  private record Known(Result alone, Cause cause, Found found) {}

  public Found find(Prober prober, Question question) {
    CauseFinder finder =
        new CauseFinder(prober, question.culprits(), question.alone(), question.secrets());
    Known earlier = known.get(question.culprits());
    if (earlier != null
        && earlier.alone() == question.alone().result()
        && finder.holds(earlier.cause())) {
      return earlier.found();
    }
    Cause cause = finder.find();
    if (cause.changes().isEmpty()) {
      return new Found(cause.other(), List.of(), cause.notes());
    }
    try (ClassIndex classes = new ClassIndex(prober.probes().jvm().classPath())) {
      Found found = describe(cause, prober, question, classes);
      known.put(question.culprits(), new Known(question.alone().result(), cause, found));
      return found;
    }
  }

  private static Found describe(Cause cause, Prober prober, Question question, ClassIndex classes) {
    List<Change> changes = cause.changes();
    boolean isVictim = question.alone().result() == Result.PASS;
    Finding.Confirmation each =
        changes.size() == 1 ? Finding.Confirmation.CONFIRMED : Finding.Confirmation.NO_EFFECT;
    CureFinder cureFinder = new CureFinder(prober, classes, question.culprits(), cause);
    Path marked = prober.newDirectory();
    LineMarker.writeMarked(question.culprits(), classes, marked);
    List<Finding.State> state = new ArrayList<>();
    List<String> cures = new ArrayList<>();
    for (Change change : changes) {
      String line = null;
      if (state.size() < MOST_LOCATED) {
        Message job =
            state.isEmpty()
                ? cureFinder.methodsJob()
                : Prober.job().with(ProbeProtocol.WATCH, change.key());
        Prober.Answer answer =
            prober.run(
                question.culprits(),
                cause.baseline(),
                job.with(ProbeProtocol.MARKED_CLASSES, marked));
        line = changedAt(answer);
        if (isVictim && state.isEmpty()) {
          cureFinder.method(answer).ifPresent(cures::add);
        }
      }
      state.add(change.describe(each, line, question.secrets()));
    }
    if (isVictim) {
      cureFinder.test(question.others(), question.idOf()).ifPresent(cures::add);
    }
    String together = "restoring these together makes the test " + (isVictim ? "pass" : "fail");
    return new Found(state, cures, changes.size() == 1 ? List.of() : List.of(together));
  }

  static @Nullable String changedAt(Prober.Answer answer) {
    return answer
        .all(ProbeProtocol.CHANGED_AT)
        .findFirst()
        .map(line -> line.find("line"))
        .orElse(null);
  }
}
