package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.run.TestFork;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.session.Session;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a build's time limit, which is for all the tests of one of its JVMs together.
 *
 * <p>Spread over many forks, tests take longer than in one, since each warms up anew. So a sum
 * within the limit settles the matter, but one beyond it does not. Those tests then run once more
 * in a single JVM, as the build would run them, and only that JVM's time counts.
 */
final class TimeLimitCheck {
  /** The forks of one class, or of the classes that the build would run in one JVM. */
  private static final class Share {
    final List<PlannedFork> forks = new ArrayList<>();
    long testMs;
    long rerunMs;

    /** The longest time outside tests, for each class: a nested one has a set-up of its own. */
    final Map<String, Long> setUpMs = new HashMap<>();

    long millis() {
      return testMs + rerunMs + setUpMs.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private final Session session;
  private final Map<Variant, Map<String, Share>> classes = new LinkedHashMap<>();

  TimeLimitCheck(Session session) {
    this.session = session;
  }

  /** A timeout of the user's own replaces the build's limit. */
  synchronized void note(PlannedFork fork, TestFork.Report report, long rerunMs) {
    Variant variant = fork.variant();
    if (variant.module().policy().timeLimit() != null
        && variant.settings().find(Option.TIMEOUT) == null
        && fork.workload().equals(Workload.TESTS)
        && !fork.declared()
        && variant.module().policy().isJudged()
        && !report.exit().wasFatal()) {
      Share share =
          classes
              .computeIfAbsent(variant, key -> new TreeMap<>())
              .computeIfAbsent(fork.targets().get(0).scanClass(), key -> new Share());
      share.forks.add(fork);
      share.testMs += report.testMs() - rerunMs;
      share.rerunMs += rerunMs;
      share.setUpMs.merge(
          String.valueOf(fork.targets().get(0).test().className()),
          report.exit().durationMs() - report.testMs(),
          Math::max);
    }
  }

  /** A rerun in a new JVM counts towards the limit too. */
  synchronized void noteRerun(PlannedFork fork, TestFork.Report report) {
    Share share =
        classes.getOrDefault(fork.variant(), Map.of()).get(fork.targets().get(0).scanClass());
    if (share != null) {
      share.rerunMs += report.testMs();
    }
  }

  /** A sentence for each limit that the noted forks break, after which they are forgotten. */
  List<String> overruns(boolean failsAnyway) {
    List<String> overruns = new ArrayList<>();
    classes.forEach(
        (variant, shares) -> {
          TestModule module = variant.module();
          Duration limit = requireNonNull(module.policy().timeLimit());
          // Tests that share the build's threads are timed here one after another.
          Duration serial = limit.multipliedBy(module.policy().threads());
          if (!failsAnyway
              && asInBuild(module, shares.values()).stream()
                  .anyMatch(jvm -> exceeds(jvm, serial))) {
            overruns.add(
                "the tests of %s take longer than the build's time limit of %s"
                    .formatted(
                        requireNonNullElse(module.name(), "the root module"),
                        Durations.format(limit)));
          }
        });
    classes.clear();
    return overruns;
  }

  /** What each of the build's JVMs would get, if the classes were dealt out evenly. */
  private static Collection<Share> asInBuild(TestModule module, Collection<Share> classes) {
    if (module.forkPerClass() && module.policy().limitsEachJvm()) {
      return classes;
    }
    List<Share> jvms =
        Stream.generate(Share::new).limit(requireNonNullElse(module.forkCount(), 1)).toList();
    for (Share next : classes) {
      Share idlest = Collections.min(jvms, Comparator.comparingLong(Share::millis));
      idlest.forks.addAll(next.forks);
      idlest.testMs += next.testMs;
      idlest.rerunMs += next.rerunMs;
      idlest.setUpMs.putAll(next.setUpMs);
    }
    return jvms;
  }

  private boolean exceeds(Share jvm, Duration limit) {
    if (jvm.millis() <= limit.toMillis() || session.host().isStopping()) {
      return false;
    }
    return jvm.forks.size() == 1
        || timeInOneJvm(jvm.forks, limit).plusMillis(jvm.rerunMs).compareTo(limit) > 0;
  }

  private Duration timeInOneJvm(List<PlannedFork> forks, Duration limit) {
    session
        .log()
        .info(
            "In their own JVMs the tests add up to more than the build's time limit of %s. Timing them in one JVM"
                .formatted(Durations.format(limit)));
    List<Target> targets =
        forks.stream()
            .flatMap(fork -> fork.targets().stream())
            .map(
                target ->
                    InvocationRange.ONE_BY_ONE.equals(target.range())
                        ? target.within(null)
                        : target)
            .toList();
    TestFork.Report report =
        new OnDemandScheduler(session, 1, 1)
            .runAgain(forks.get(0).with(targets), new StopAtLimit(limit));
    return Duration.ofMillis(report.exit().durationMs());
  }

  /** Lets a fork start no further test once it has shown that it is too slow. */
  private static final class StopAtLimit implements TestFork.Listener {
    private final long deadline;
    private @Nullable Path stopFile;

    StopAtLimit(Duration limit) {
      this.deadline = System.nanoTime() + limit.plusSeconds(1).toNanos();
    }

    @Override
    public void starting(ForkFiles files) {
      stopFile = files.directory().resolve(Protocol.STOP_FILE);
    }

    @Override
    public void waiting(TestInfo test, Duration elapsed) {
      if (stopFile != null && System.nanoTime() - deadline > 0) {
        try {
          stopFile.toFile().createNewFile();
        } catch (IOException e) {
          throw IoErrors.cannot("write " + stopFile, e);
        }
      }
    }

    @Override
    public void finished(TestOutcome outcome) {}
  }
}
