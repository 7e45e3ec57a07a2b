package dev.isorun.internal.runner.faststart;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.FreshJvm;
import dev.isorun.internal.runner.session.WorkerStarters;
import dev.isorun.internal.runner.support.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Starts each fork as a clone where that is wanted and possible, and through {@link FreshStarters}
 * otherwise.
 */
public final class CloningStarters implements WorkerStarters {
  /** What a fresh JVM takes at least to reach its first test. */
  private static final long FRESH_START_MS = 500;

  private static final long LONG_RUN_MS = 20_000;

  private final FreshStarters fresh;
  private final Cloner cloner;
  private final Log log;
  private final Map<List<Object>, Integer> announced = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private volatile int jobs = 1;

  public CloningStarters(FreshStarters fresh, ForkHost host, Log log) {
    this.fresh = fresh;
    this.cloner = new Cloner(host, fresh::forTemplate, new Cloner.Messages(log::debug, log::warn));
    this.log = log;
  }

  @Override
  public <T> T run(Purpose purpose, Attempt<T> attempt) throws IOException {
    CloneRequest demand = purpose.cloning();
    if (demand != null) {
      Cloner.Choice choice = cloner.choose(demand, new FreshJvm(fresh.plain(purpose.jvm())));
      if (choice.starter() != null) {
        return attempt.run(choice.starter());
      }
      if (choice.whyFresh() != null) {
        warnIfLong(purpose.jvm(), choice.whyFresh());
      }
    }
    return fresh.run(purpose, attempt);
  }

  private void warnIfLong(Jvm jvm, String reason) {
    int forks = announced.getOrDefault(kind(jvm), 0);
    long millis = forks * FRESH_START_MS / jobs;
    if (millis >= LONG_RUN_MS && !warned.getAndSet(true)) {
      log.warn(
          ("%d forks cannot be cloned, because %s. Starting fresh JVMs for them will take about %s"
                  + " or more; --isolation class needs fewer")
              .formatted(forks, reason, Durations.format(Duration.ofSeconds(millis / 1000))));
    }
  }

  /** Forks of one kind are likely to be cloned or not for the same reason. */
  private static List<Object> kind(Jvm jvm) {
    return List.of(jvm.jdk(), jvm.classPath(), jvm.wrapper().size(), jvm.args().size());
  }

  @Override
  public void expect(Jvm jvm, int forks) {
    cloner.expect(jvm, forks);
    if (cloner.objection(jvm, false).isPresent()) {
      fresh.expect(jvm, forks);
    }
  }

  @Override
  public List<Integer> arrange(List<Purpose> purposes, int jobCount) {
    jobs = jobCount;
    List<@Nullable CloneRequest> demands = new ArrayList<>();
    for (Purpose purpose : purposes) {
      CloneRequest demand = purpose.cloning();
      demands.add(demand);
      if (demand != null) {
        announced.merge(kind(purpose.jvm()), 1, Integer::sum);
      }
      if (demand == null || cloner.objection(demand.jvm(), demand.required()).isPresent()) {
        fresh.expect(purpose.jvm(), purpose.subjects().isEmpty() ? 0 : 1);
      }
    }
    return cloner.arrange(demands, jobCount);
  }

  @Override
  public boolean couldShareSetUp(String testClass) {
    return cloner.couldShareSetUp(testClass);
  }

  @Override
  public void close(boolean interrupted) {
    cloner.close();
    fresh.close(interrupted);
  }
}
