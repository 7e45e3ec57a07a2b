package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Orders;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.runner.order.state.Trial;
import dev.isorun.internal.runner.results.Finding;
import dev.isorun.internal.runner.support.Parallel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code isorun audit}: compares each test's result in isolation with those in shared JVMs. */
public final class Auditor {
  private static final int GUESSES = 2;
  private static final int NEIGHBOURS = 200;

  private final TrialRunner trialRunner;
  private final Terminal terminal;
  private final Explainer explainer;
  private final Suite suite;
  private final Map<Target, Result> isolated = new ConcurrentHashMap<>();

  /** The tests that have only run with their class so far, and what came before them there. */
  private final Map<Target, List<Target>> presumed = new ConcurrentHashMap<>();

  /** For each test, the shortest order that gave it the opposite of its isolated result. */
  private final Map<Target, List<Target>> differences = new LinkedHashMap<>();

  /** The tests that passed in a JVM of their own, and failed when they ran again in it. */
  private final Set<Target> failedSecondRun = ConcurrentHashMap.newKeySet();

  private final AuditReport report;
  private final Set<Target> explained = new HashSet<>();
  private final List<List<Target>> culpritSets = new ArrayList<>();

  private final Deque<Lead> leads = new ArrayDeque<>();

  /** Suspects, and the tests that are still to be tried right after them. */
  private record Lead(List<Target> suspects, List<Target> tests) {}

  /** {@code reproArgs} end each {@code isorun repro} command. */
  public Auditor(
      TrialRunner trialRunner,
      Terminal terminal,
      List<String> reproArgs,
      Suite suite,
      AuditReport report) {
    this.report = report;
    this.trialRunner = trialRunner;
    this.terminal = terminal;
    this.explainer = new Explainer(trialRunner, reproArgs);
    this.suite = suite;
  }

  /** Call once. Prints each finding as it is made. */
  public void audit(int rounds, long seed) {
    report.covers(suite);
    List<Orders.Named<Target>> orders = suite.auditOrders(rounds, seed);
    trialRunner.topic("audit");
    runIsolated();
    for (Orders.Named<Target> order : orders) {
      // One at a time: side by side, the same test could meet itself in a file or at a port.
      trialRunner.phase(
          "running " + order.tests().size() + " tests in one process, " + order.name());
      runAll(order.tests(), this::compare);
      explainDifferences();
    }
    while (!leads.isEmpty()) {
      Lead lead = leads.remove();
      findFurtherVictims(lead.suspects(), lead.tests());
    }
    for (Target test : suite.tests()) {
      if (failedSecondRun.contains(test)
          && isolated.get(test) == Result.PASS
          && !explained.contains(test)) {
        diagnose(List.of(test), List.of());
      }
      if (isolated.get(test) == Result.FAIL && !explained.contains(test)) {
        ForkTrials trials = new ForkTrials(trialRunner, suite, subjectFor(test));
        // For its failure message.
        trials.after(List.of());
        report(trials, new Diagnosis<>(Finding.Kind.ALWAYS_FAILS, Result.FAIL, List.of(), false));
      }
    }
  }

  /** The tests whose verdict has differed in some order, and that are not explained yet. */
  public List<String> unexplained() {
    return differences.keySet().stream()
        .filter(test -> !explained.contains(test))
        .map(suite::id)
        .toList();
  }

  private boolean staysTogether(List<Target> tests) {
    return suite.together().contains(tests.get(0).scanClass());
  }

  private void runIsolated() {
    List<List<Target>> forks = new ArrayList<>();
    for (List<Target> tests : suite.classes()) {
      boolean whole = staysTogether(tests) || suite.byClass();
      forks.addAll(whole ? List.of(tests) : tests.stream().map(List::of).toList());
    }
    trialRunner.phase(
        "running "
            + suite.tests().size()
            + " tests isolated, in "
            + forks.size()
            + (suite.inJvm() ? " JVMs" : " processes"));
    trialRunner.expect(suite, forks.size());
    Parallel.map(forks, trialRunner.width(suite), this::runIsolated);
    suite.tests().stream()
        .filter(test -> isolated.get(test) == Result.FAIL)
        .forEach(this::runAloneIfPresumed);
  }

  /** A single test runs twice, which costs little beside its JVM. Returns the number of forks. */
  private int runIsolated(List<Target> tests) {
    if (tests.size() > 1 || !suite.inJvm()) {
      return runAll(tests, this::ranIsolated);
    }
    Target test = tests.get(0);
    List<Result> results =
        trialRunner.run(suite, List.of(test, test)).runsOf(test).stream()
            .map(Trial::result)
            .toList();
    if (results.size() == 2 && results.get(0) == results.get(1)) {
      isolated.put(test, results.get(0));
      return 1;
    }
    failedSecondRun.add(test);
    return 1 + runAll(tests, this::ranIsolated);
  }

  private void ranIsolated(Target test, Result result, List<Target> before) {
    isolated.put(test, result);
    if (!before.isEmpty() && !staysTogether(List.of(test))) {
      presumed.put(test, before);
    }
  }

  private void compare(Target test, Result result, List<Target> before) {
    if (differs(test, result)) {
      runAloneIfPresumed(test);
    }
    if (differs(test, result) && !explained.contains(test)) {
      differences.merge(
          test, before, (known, other) -> other.size() < known.size() ? other : known);
    }
  }

  private void runAloneIfPresumed(Target test) {
    List<Target> before = presumed.remove(test);
    if (before != null) {
      Result inClass = requireNonNull(isolated.get(test));
      runAll(List.of(test), (same, result, none) -> isolated.put(test, result));
      compare(test, inClass, before);
    }
  }

  private void explainDifferences() {
    for (Target test : List.copyOf(differences.keySet())) {
      explain(test, requireNonNull(differences.get(test)));
      differences.remove(test);
    }
  }

  private boolean differs(Target test, @Nullable Result result) {
    Result own = isolated.get(test);
    return own != null && result == own.opposite();
  }

  private interface Observer {
    void ran(Target test, Result result, List<Target> before);
  }

  /** Goes on in a new JVM where one dies. Returns how many it took. */
  private int runAll(List<Target> order, Observer observer) {
    int forks = 0;
    for (List<Target> left = order; !left.isEmpty(); forks++) {
      TrialResults run = trialRunner.run(suite, left);
      List<Target> rest = new ArrayList<>();
      for (int i = 0; i < left.size(); i++) {
        Result result = run.resultOf(left.get(i));
        if (result == null) {
          rest.add(left.get(i));
        } else {
          observer.ran(left.get(i), result, left.subList(0, i));
        }
      }
      left = rest.size() < left.size() ? rest : List.of();
    }
    return forks;
  }

  private void explain(Target test, List<Target> before) {
    List<Target> subject = subjectFor(test);
    List<Target> suspects = before.stream().filter(other -> !subject.contains(other)).toList();
    Set<Target> ran = new HashSet<>(suspects);
    Stream<List<Target>> guesses =
        Suspects.reversed(culpritSets).stream().filter(ran::containsAll).limit(GUESSES);
    diagnose(subject, Stream.concat(guesses, Stream.of(suspects)).distinct().toList());
  }

  private void diagnose(List<Target> subject, List<List<Target>> orders) {
    Target test = subject.get(subject.size() - 1);
    trialRunner.topic(Explanation.shortId(suite.id(test)));
    ForkTrials trials = new ForkTrials(trialRunner, suite, subject);
    Search<Target> search = new Search<>(trials, trialRunner.width(suite));
    report(trials, search.explain(requireNonNull(isolated.get(test)), orders));
  }

  /** A test that builds on the earlier ones of its class on purpose takes them along. */
  private List<Target> subjectFor(Target test) {
    if (!staysTogether(List.of(test))
        || trialRunner.run(suite, List.of(test)).resultOf(test) == isolated.get(test)) {
      return List.of(test);
    }
    List<Target> own =
        suite.tests().stream().filter(other -> other.scanClass().equals(test.scanClass())).toList();
    return own.subList(0, own.indexOf(test) + 1);
  }

  /** Most orders have a cleaner between a polluter and some of its victims. This one has none. */
  private void findFurtherVictims(List<Target> culprits, List<Target> tests) {
    List<Target> others =
        tests.stream()
            .filter(test -> !culprits.contains(test) && !explained.contains(test))
            .filter(test -> isolated.get(test) == Result.PASS)
            .toList();
    if (others.isEmpty()) {
      return;
    }
    trialRunner.topic("audit");
    trialRunner.phase(
        "running "
            + others.size()
            + " tests, each after "
            + Explanation.shortId(suite.id(culprits.get(0))));
    TrialResults run =
        trialRunner.run(
            suite,
            others.stream()
                .flatMap(test -> Stream.concat(culprits.stream(), Stream.of(test)))
                .toList());
    for (Target test : others) {
      if (differs(test, run.resultOf(test))) {
        runAloneIfPresumed(test);
      }
      if (differs(test, run.resultOf(test))) {
        List<Target> subject = subjectFor(test);
        if (differs(test, new ForkTrials(trialRunner, suite, subject).after(culprits))) {
          diagnose(subject, List.of(culprits));
        }
      }
    }
    explainDifferences();
  }

  private void report(ForkTrials trials, Diagnosis<Target> diagnosis) {
    Target test = trials.watched;
    Explanation explanation = explainer.explain(trials, diagnosis);
    explanation.print(terminal);
    terminal.println("");
    explained.add(test);
    report.add(explanation.finding());
    if (explanation.finding().kind() == Finding.Kind.VICTIM) {
      if (!culpritSets.contains(diagnosis.culprits())) {
        culpritSets.add(diagnosis.culprits());
        leads.addFirst(new Lead(diagnosis.culprits(), suite.tests()));
      }
      // A test that reads shared state often writes it too.
      List<Target> near =
          suite.suspectsFor(test).nearestFirst().stream().limit(NEIGHBOURS).toList();
      leads.addLast(new Lead(trials.subject, near));
      diagnosis.culprits().forEach(culprit -> report.breaks(culprit, test));
    }
  }
}
