package dev.isorun.internal.runner.order;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.order.search.Diagnosis;
import dev.isorun.internal.runner.order.search.Orders;
import dev.isorun.internal.runner.order.search.Result;
import dev.isorun.internal.runner.order.search.Search;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.runner.report.SearchEvent;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** {@code isorun audit}: compares each test's result in isolation with those in shared JVMs. */
public final class Auditor {
  private static final int GUESSES = 2;
  private static final int NEIGHBOURS = 200;

  /** With this many isolated forks, a test rarely runs in one just as it runs in a whole order. */
  private static final int FORKS_TO_OVERLAP = 500;

  private final TrialRunner trialRunner;

  private final Explainer explainer;
  private final Suite suite;
  private final IsolatedResults isolated;
  private final AuditReport report;

  /** For each test, the shortest order that gave it the opposite of its isolated result. */
  private final Map<Target, List<Target>> differences = new LinkedHashMap<>();

  private final Set<Target> explained = new HashSet<>();
  private final List<List<Target>> culpritSets = new ArrayList<>();

  private final Deque<Lead> leads = new ArrayDeque<>();

  /** Suspects, and the tests that are still to be tried right after them. */
  private record Lead(List<Target> suspects, List<Target> tests) {}

  /** {@code reproArgs} end each {@code isorun repro} command. */
  public Auditor(TrialRunner trialRunner, List<String> reproArgs, Suite suite, AuditReport report) {

    this.report = report;
    this.trialRunner = trialRunner;

    this.explainer = new Explainer(trialRunner, reproArgs);
    this.suite = suite;
    this.isolated = new IsolatedResults(trialRunner, suite);
  }

  /** Call once. Reports each finding as it is made. */
  public void audit(int rounds, long seed) {
    report.covers(suite);
    List<Orders.Named<Target>> orders = suite.auditOrders(rounds, seed);
    trialRunner.topic("audit");
    List<List<Observation>> early = runIsolatedBeside(orders);
    for (List<Observation> observed : early) {
      observed.forEach(this::compare);
      explainDifferences();
    }
    for (Orders.Named<Target> order : orders.subList(early.size(), orders.size())) {
      // One at a time: side by side, the same test could meet itself in a file or at a port.
      trialRunner.phase(
          "running " + order.tests().size() + " tests in one process, " + order.name());
      trialRunner.runAll(suite, order.tests(), this::compare);
      explainDifferences();
    }
    while (!leads.isEmpty()) {
      Lead lead = leads.remove();
      findFurtherVictims(lead.suspects(), lead.tests());
    }
    for (Target test : suite.tests()) {
      if (isolated.breaksItself(test) && !explained.contains(test)) {
        diagnose(List.of(test), List.of());
      }
      if (isolated.of(test) == Result.FAIL && !explained.contains(test)) {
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

  /** In a large suite, one slot runs orders meanwhile. Returns what each of those gave. */
  private List<List<Observation>> runIsolatedBeside(List<Orders.Named<Target>> orders) {
    List<List<Target>> forks = new ArrayList<>();
    for (List<Target> tests : suite.classes()) {
      boolean whole = suite.staysTogether(tests.get(0)) || suite.byClass();
      forks.addAll(whole ? List.of(tests) : tests.stream().map(List::of).toList());
    }
    trialRunner.phase(
        "running "
            + suite.tests().size()
            + " tests isolated, in "
            + forks.size()
            + (suite.inJvm() ? " JVMs" : " processes"));
    trialRunner.expect(suite, forks.size());
    List<List<Observation>> early = new ArrayList<>();
    boolean overlaps = suite.inJvm() && forks.size() >= FORKS_TO_OVERLAP && width() > 1;
    AtomicInteger left = new AtomicInteger(forks.size());
    List<Runnable> tasks = new ArrayList<>();
    if (overlaps) {
      tasks.add(() -> observe(orders, () -> left.get() > 0, early));
    }
    for (List<Target> tests : forks) {
      tasks.add(
          () -> {
            left.decrementAndGet();
            isolated.run(tests);
          });
    }
    Parallel.forEach(tasks, width(), Runnable::run);
    if (overlaps) {
      // A failure may have come from meeting the other fork in a file or at a port.
      forks.stream()
          .filter(tests -> tests.stream().anyMatch(test -> isolated.of(test) == Result.FAIL))
          .forEach(isolated::runOnce);
    }
    suite.tests().stream()
        .filter(test -> isolated.of(test) == Result.FAIL)
        .forEach(this::confirmAlone);
    return early;
  }

  /** Runs one order after another while {@code goesOn}. */
  private void observe(
      List<Orders.Named<Target>> orders, BooleanSupplier goesOn, List<List<Observation>> into) {
    while (into.size() < orders.size() && goesOn.getAsBoolean()) {
      List<Observation> observed = new ArrayList<>();
      trialRunner.runAll(suite, orders.get(into.size()).tests(), observed::add);
      into.add(observed);
    }
  }

  private int width() {
    return trialRunner.width(suite);
  }

  private void compare(Observation seen) {
    Target test = seen.test();
    if (isolated.isOpposite(test, seen.result())) {
      confirmAlone(test);
    }
    if (isolated.isOpposite(test, seen.result()) && !explained.contains(test)) {
      differences.merge(
          test, seen.before(), (known, other) -> other.size() < known.size() ? other : known);
    }
  }

  private void confirmAlone(Target test) {
    isolated.confirmAlone(test).ifPresent(this::compare);
  }

  private void explainDifferences() {
    for (Target test : List.copyOf(differences.keySet())) {
      explain(test, requireNonNull(differences.get(test)));
      differences.remove(test);
    }
  }

  private void explain(Target test, List<Target> before) {
    List<Target> subject = subjectFor(test);
    List<Target> suspects = before.stream().filter(other -> !subject.contains(other)).toList();
    Set<Target> ran = new HashSet<>(suspects);
    Stream<List<Target>> guesses =
        Suspects.reversed(culpritSets).stream().filter(ran::containsAll).limit(GUESSES);
    // Most culprits are in the test's own class, which is far quicker to replay than a whole order.
    List<Target> siblings =
        suspects.stream().filter(other -> other.scanClass().equals(test.scanClass())).toList();
    Stream<List<Target>> seen =
        siblings.isEmpty() ? Stream.of(suspects) : Stream.of(siblings, suspects);
    diagnose(subject, Stream.concat(guesses, seen).distinct().toList());
  }

  private void diagnose(List<Target> subject, List<List<Target>> orders) {
    Target test = subject.get(subject.size() - 1);
    trialRunner.topic(suite.shortId(test));
    ForkTrials trials = new ForkTrials(trialRunner, suite, subject);
    Search<Target> search = new Search<>(trials, width());
    report(trials, search.explain(requireNonNull(isolated.of(test)), orders));
  }

  /** A test that builds on the earlier ones of its class on purpose takes them along. */
  private List<Target> subjectFor(Target test) {
    if (!suite.staysTogether(test)
        || trialRunner.run(suite, List.of(test)).resultOf(test) == isolated.of(test)) {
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
            .filter(test -> isolated.of(test) == Result.PASS)
            .toList();
    if (others.isEmpty()) {
      return;
    }
    trialRunner.topic("audit");
    trialRunner.phase(
        "running " + others.size() + " tests, each after " + suite.shortId(culprits.get(0)));
    Map<Target, Result> results = resultsAfter(culprits, others);
    for (Target test : others) {
      if (isolated.isOpposite(test, results.get(test))) {
        confirmAlone(test);
      }
      if (isolated.isOpposite(test, results.get(test))) {
        List<Target> subject = subjectFor(test);
        if (isolated.isOpposite(
            test, new ForkTrials(trialRunner, suite, subject).after(culprits))) {
          diagnose(subject, List.of(culprits));
        }
      }
    }
    explainDifferences();
  }

  /** Many tests are shared out among the slots, so a difference has to be checked again. */
  private Map<Target, Result> resultsAfter(List<Target> culprits, List<Target> tests) {
    int size = Math.max(NEIGHBOURS, (tests.size() + width() - 1) / width());
    List<List<Target>> shares = new ArrayList<>();
    for (int from = 0; from < tests.size(); from += size) {
      shares.add(tests.subList(from, Math.min(tests.size(), from + size)));
    }
    Map<Target, Result> results = new ConcurrentHashMap<>();
    Parallel.forEach(
        shares,
        width(),
        share -> {
          List<Target> order =
              share.stream()
                  .flatMap(test -> Stream.concat(culprits.stream(), Stream.of(test)))
                  .toList();
          TrialResults run = trialRunner.run(suite, order);
          share.forEach(test -> results.compute(test, (same, none) -> run.resultOf(test)));
        });
    return results;
  }

  private void report(ForkTrials trials, Diagnosis<Target> diagnosis) {
    Target test = trials.watched;
    SearchEvent.Explained explanation = explainer.explain(trials, diagnosis);
    trialRunner.report(explanation);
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
