package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.touch.Touches;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.state.Trial;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;

/**
 * Finds the test beside which another one fails, though each has its own JVM.
 *
 * <p>The moment at which they met cannot be replayed. So the partner runs over and over, and the
 * subject does too for a short time: whatever the partner holds, it holds while the subject runs.
 */
final class ConcurrentSearch {
  private static final int MOST_PARTNERS = 16;
  private static final int MOST_REPEATS = 200;
  private static final int MOST_PARTNER_REPEATS = 2000;
  private static final int LEAST_REPEATS = 3;
  private static final Duration REPEAT_FOR = Duration.ofMillis(700);

  /**
   * The failure has to show in three more rounds, and in no round may it show without the partner.
   */
  private static final int CONFIRMATIONS = 3;

  private static final int MOST_ROUNDS = 8;

  private final TrialRunner trialRunner;
  private final Suite suite;
  private final Target test;
  private int repeats = MOST_REPEATS;

  /** A test, and the suite whose settings it runs with. */
  record Partner(Suite suite, Target test) {
    String id() {
      return suite.id(test);
    }
  }

  /**
   * @param resources what both use, as {@code socket:ADDRESS} or {@code file:PATH}
   */
  record Conflict(Partner partner, Trial failed, List<String> resources) {}

  /** Repeats the subject until it fails, or for long enough. */
  static final class Repetition extends TrialResults {
    private final LongSupplier nanoClock;
    private long deadline;

    Repetition(Target test, int repeats, LongSupplier nanoClock) {
      super(Collections.nCopies(repeats, test));
      this.nanoClock = nanoClock;
    }

    @Override
    void begins(Target test) {
      deadline = nanoClock.getAsLong() + REPEAT_FOR.toNanos();
    }

    @Override
    void ends(Target test, Result result) {
      boolean enough = runsOf(test).size() >= LEAST_REPEATS && nanoClock.getAsLong() - deadline > 0;
      if (result == Result.FAIL || enough) {
        stop();
      }
    }
  }

  ConcurrentSearch(TrialRunner trialRunner, Suite suite, Target test) {
    this.trialRunner = trialRunner;
    this.suite = suite;
    this.test = test;
  }

  /** The subject must pass alone. {@code candidates} ran at the time, the likeliest first. */
  Optional<Conflict> find(List<Partner> candidates) {
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    trialRunner.phase("running it beside the tests that ran at the same time");
    if (failure(job()).isPresent()) {
      repeats = 1;
    }
    for (Partner partner : candidates.subList(0, Math.min(candidates.size(), MOST_PARTNERS))) {
      Optional<Trial> failed = failureBeside(partner);
      if (failed.isPresent() && isConfirmed(partner)) {
        return Optional.of(new Conflict(partner, failed.get(), sharedResources(partner)));
      }
    }
    return Optional.empty();
  }

  /** Each run without the partner comes just after one with it, so what lasts is told apart too. */
  private boolean isConfirmed(Partner partner) {
    trialRunner.phase("confirming");
    int failures = 0;
    for (int round = 0; round < MOST_ROUNDS && failures < CONFIRMATIONS; round++) {
      if (failure(job()).isPresent()) {
        return false;
      }
      failures += failureBeside(partner).isPresent() ? 1 : 0;
    }
    return failures == CONFIRMATIONS;
  }

  private Repetition repeated(Target one) {
    return new Repetition(one, repeats, System::nanoTime);
  }

  private static Message job() {
    return new Message(Protocol.ORDERED);
  }

  private Optional<Trial> failure(Message job) {
    return trialRunner.run(suite, repeated(test), List.of(), job).runsOf(test).stream()
        .filter(trial -> trial.result() == Result.FAIL)
        .findFirst();
  }

  private Optional<Trial> failureBeside(Partner partner) {
    CompletableFuture<Boolean> running = new CompletableFuture<>();
    TrialResults loop =
        new TrialResults(Collections.nCopies(MOST_PARTNER_REPEATS, partner.test())) {
          @Override
          void begins(Target first) {
            running.complete(true);
          }
        };
    CompletableFuture<TrialResults> ended =
        CompletableFuture.supplyAsync(
            () -> trialRunner.runAlongside(partner.suite(), loop),
            task -> new Thread(task, "isorun-partner").start());
    try {
      // Bounded by the partner's timeout.
      CompletableFuture.anyOf(running, ended).exceptionally(problem -> false).join();
      return failure(job());
    } finally {
      loop.stop();
      try {
        ended.join();
      } catch (CompletionException e) {
        if (!trialRunner.isInterrupted()) {
          trialRunner
              .session()
              .log()
              .warn(
                  partner.id()
                      + " could not be run: "
                      + requireNonNullElse(e.getCause(), e).getMessage());
        }
      }
    }
  }

  private List<String> sharedResources(Partner partner) {
    trialRunner.phase("naming what they share");
    Path directory = suite.variant().jvm(1).environment().directory();
    return SharedResources.of(touchedBy(new Partner(suite, test)), touchedBy(partner), directory);
  }

  private Touches touchedBy(Partner one) {
    return trialRunner.run(one.suite(), List.of(one.test())).touches();
  }
}
