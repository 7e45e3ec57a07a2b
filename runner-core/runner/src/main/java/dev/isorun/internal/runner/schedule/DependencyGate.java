package dev.isorun.internal.runner.schedule;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.runner.plan.Dependencies;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.select.IdScope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds jobs back until those that they depend on have ended, retries included. A chain of tests
 * shares files and services, so it runs for one cell, config or repetition at a time.
 *
 * <p>What a stage leaves for later tests outlasts its fork, so the recorder cannot guard it. To
 * keep others away from it, the chains run one after the other, before the other jobs, and each
 * stage runs alone, where a plain ctest would run it. Thread-safe.
 */
final class DependencyGate {
  /**
   * What the end of a job has brought about.
   *
   * @param ready the jobs that may start now
   * @param blocked those that never will, each with the reason
   */
  record Released(List<Job> ready, Map<Job, String> blocked) {}

  /** One run of a chain, with the steps that have yet to end. */
  private static final class Pass {
    final Map<String, Node> open = new LinkedHashMap<>();
    final Set<String> begun = new HashSet<>();
    final Set<String> failed = new HashSet<>();
  }

  private static final class Node {
    final Job job;
    final Dependencies.Step step;
    final List<Node> waiting = new ArrayList<>();
    int waitsFor;
    boolean released;

    Node(Job job, Dependencies.Step step) {
      this.job = job;
      this.step = step;
    }

    void waitFor(Node earlier) {
      earlier.waiting.add(this);
      waitsFor++;
    }
  }

  private final Dependencies dependencies;
  private final Map<Integer, Deque<Pass>> chains = new TreeMap<>();

  /** The chains that wait for their turn, and the jobs that wait for all chains. */
  private final Deque<Deque<Pass>> laterChains = new ArrayDeque<>();

  private final List<Job> untied = new ArrayList<>();
  private final List<Job> first;
  private int held;

  /**
   * @param takeTurns false if nothing would run beside a job anyway, or if the user allows that
   */
  DependencyGate(List<Job> jobs, Dependencies dependencies, boolean takeTurns) {
    this.dependencies = dependencies;
    Map<String, Integer> rounds = new HashMap<>();
    Map<List<Object>, Pass> passes = new HashMap<>();
    List<Supplier<@Nullable Job>> starts = new ArrayList<>();
    for (Job job : jobs) {
      Dependencies.Step step = dependencies.of(job.fork());
      if (step == null) {
        starts.add(() -> job);
        continue;
      }
      IdScope scope = job.fork().variant().scope();
      List<Object> key =
          List.of(
              step.chain(),
              Optional.ofNullable(scope.config()),
              scope.cell(),
              rounds.merge(step.id(), 1, Integer::sum));
      Node node = new Node(job, step);
      passes.computeIfAbsent(key, unused -> newPass(step.chain())).open.put(step.id(), node);
      starts.add(() -> node.released ? job : null);
      held++;
    }
    passes.values().forEach(DependencyGate::link);
    List<Job> ready = new ArrayList<>();
    if (takeTurns) {
      passes.values().forEach(this::separateStages);
      laterChains.addAll(chains.values());
      jobs.stream().filter(job -> dependencies.of(job.fork()) == null).forEach(untied::add);
      beginNextChain(ready);
    } else {
      chains.values().forEach(chain -> begin(chain.element(), new ArrayList<>()));
      starts.stream().flatMap(start -> Stream.ofNullable(start.get())).forEach(ready::add);
    }
    this.first = ready;
  }

  private Pass newPass(int chain) {
    Pass pass = new Pass();
    chains.computeIfAbsent(chain, unused -> new ArrayDeque<>()).add(pass);
    return pass;
  }

  private static void link(Pass pass) {
    for (Node node : pass.open.values()) {
      for (String id : node.step.after()) {
        node.waitFor(requireNonNull(pass.open.get(id)));
      }
    }
  }

  private void separateStages(Pass pass) {
    Node stage = null;
    List<Node> since = new ArrayList<>();
    for (Dependencies.Step step : dependencies.inOrder(pass.open.keySet())) {
      Node node = requireNonNull(pass.open.get(step.id()));
      if (stage != null) {
        node.waitFor(stage);
      }
      if (step.isStage()) {
        since.forEach(node::waitFor);
        since.clear();
        stage = node;
      } else {
        since.add(node);
      }
    }
  }

  private void beginNextChain(List<Job> ready) {
    if (laterChains.isEmpty()) {
      ready.addAll(untied);
      untied.clear();
    } else {
      begin(laterChains.remove().element(), ready);
    }
  }

  private void begin(Pass pass, List<Job> ready) {
    pass.open.values().stream()
        .filter(node -> node.waitsFor == 0)
        .forEach(node -> ready.add(release(node)));
  }

  private Job release(Node node) {
    node.released = true;
    held--;
    return node.job;
  }

  /** The jobs that wait for nothing, in their order. */
  List<Job> first() {
    return first;
  }

  /**
   * Call after each attempt of a fork.
   *
   * @param last whether no further attempt follows
   * @param failed asked only if other tests may depend on it
   */
  synchronized Released ended(PlannedFork fork, boolean last, BooleanSupplier failed) {
    Released released = new Released(new ArrayList<>(), new LinkedHashMap<>());
    Dependencies.Step step = dependencies.of(fork);
    if (step == null) {
      return released;
    }
    Deque<Pass> chain = requireNonNull(chains.get(step.chain()));
    Pass pass = chain.element();
    pass.begun.add(step.id());
    if (!last) {
      return released;
    }
    if (failed.getAsBoolean()) {
      pass.failed.add(step.id());
    }
    Deque<String> over = new ArrayDeque<>(List.of(step.id()));
    while (!over.isEmpty()) {
      for (Node next : requireNonNull(pass.open.remove(over.remove())).waiting) {
        if (--next.waitsFor > 0) {
          continue;
        }
        Optional<String> cause =
            next.step.setUps().stream().filter(pass.failed::contains).findFirst();
        if (cause.isEmpty()) {
          released.ready().add(release(next));
        } else {
          released.blocked().put(release(next), FixtureRunner.failedSetUp(cause.get()));
          pass.failed.add(next.step.id());
          over.add(next.step.id());
        }
      }
    }
    if (pass.open.isEmpty() && chain.size() > 1) {
      chain.remove();
      begin(chain.element(), released.ready());
    } else if (pass.open.isEmpty()) {
      beginNextChain(released.ready());
    }
    return released;
  }

  /** How many jobs it still holds. */
  synchronized int size() {
    return held + untied.size();
  }

  /** The jobs that it still holds. */
  synchronized List<Job> left() {
    Stream<Job> tied =
        chains.values().stream()
            .flatMap(Deque::stream)
            .flatMap(pass -> pass.open.values().stream())
            .filter(node -> !node.released)
            .map(node -> node.job);
    return Stream.concat(tied, untied.stream()).toList();
  }

  /** For a run that ends early: the clean-ups of the fixtures that are in use, in their order. */
  synchronized List<Job> cleanUpsDue() {
    List<Job> due = new ArrayList<>();
    for (Deque<Pass> chain : chains.values()) {
      Pass pass = chain.element();
      for (Dependencies.Step step : dependencies.inOrder(pass.open.keySet())) {
        if (step.cleansUp()
            && step.after().stream().anyMatch(pass.begun::contains)
            && pass.begun.containsAll(step.setUps())
            && Collections.disjoint(pass.failed, step.setUps())) {
          due.add(requireNonNull(pass.open.get(step.id())).job);
        }
      }
    }
    return due;
  }
}
