package dev.isorun.internal.runner.order;

import dev.isorun.internal.fork.gtest.CaseOrder;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.InvocationRange;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.order.search.Orders;
import dev.isorun.internal.runner.order.search.Suspects;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.plan.Workload;
import dev.isorun.internal.runner.repro.PlannedTest;
import dev.isorun.internal.runner.schedule.ResultMaker;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tests that could share a JVM: those of one module, config and cell with the same settings.
 *
 * @param tests in their default order
 * @param together the classes that share state on purpose
 * @param contends whether some tests name resources, so that its forks have to take turns
 */
public record Suite(
    Variant variant,
    Workload workload,
    List<Target> tests,
    Set<String> together,
    boolean contends) {
  /** A shuffle turns about half of all pairs of tests around, so six miss one pair in 64. */
  private static final int SHUFFLES_FOR_REVERSE = 6;

  private record Key(IdScope scope, Jvm jvm, @Nullable RankNeeds ranks, List<Object> executable) {}

  /** Leaves out the tests that a run would skip here, for lack of a GPU or a resource. */
  public static List<Suite> allIn(List<PlannedTest> planned, ResourcePool pool) {
    Map<Variant, Jvm> jvms = new IdentityHashMap<>();
    Map<Key, List<PlannedTest>> groups = new LinkedHashMap<>();
    for (PlannedTest test : planned) {
      if (test.shares() && pool.whyUnmet(test.needs()) == null) {
        Jvm jvm = jvms.computeIfAbsent(test.variant(), variant -> variant.jvm(1));
        Key key =
            new Key(test.scope(), jvm, test.needs().ranks(), test.fork().workload().executable());
        groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(test);
      }
    }
    return groups.values().stream().map(Suite::of).toList();
  }

  /** The suite that a test is in, or would be in if it had been selected. */
  public static Suite around(PlannedTest test, List<Suite> suites) {
    Key key = keyOf(test.variant(), test.fork().workload());
    return suites.stream()
        .filter(suite -> keyOf(suite.variant, suite.workload).equals(key))
        .findFirst()
        .map(
            suite ->
                new Suite(
                    suite.variant.alsoNeeding(test.needs()),
                    suite.workload,
                    suite.tests,
                    suite.together,
                    suite.contends || test.contends()))
        .orElseGet(
            () ->
                new Suite(
                    test.variant(), test.fork().workload(), List.of(), Set.of(), test.contends()));
  }

  private static Key keyOf(Variant variant, Workload workload) {
    return new Key(
        variant.scope(), variant.jvm(1), variant.settings().needs().ranks(), workload.executable());
  }

  private static Suite of(List<PlannedTest> tests) {
    Variant mostPatient =
        tests.stream()
            .map(PlannedTest::variant)
            .max(Comparator.comparing(Variant::timeout))
            .orElseThrow();
    return new Suite(
        mostPatient.alsoNeeding(
            tests.stream().map(PlannedTest::needs).reduce(Needs::and).orElseThrow()),
        tests.get(0).fork().workload(),
        tests.stream().map(PlannedTest::target).toList(),
        tests.stream().flatMap(test -> test.fork().together().stream()).collect(Collectors.toSet()),
        tests.stream().anyMatch(PlannedTest::contends));
  }

  /** Whether a JVM for each class is all the isolation that the user or the build asks for. */
  boolean byClass() {
    return variant.isolation() == Isolation.CLASS || variant.isolation() == Isolation.NONE;
  }

  /**
   * False for the cases of a GoogleTest binary. Its process cannot be probed for state, runs a case
   * at most once, and has only the orders of {@link CaseOrder}.
   */
  boolean inJvm() {
    return !(workload instanceof Workload.GoogleTest);
  }

  /** The orders of an audit. GoogleTest has no reverse, so further shuffles take its place. */
  List<Orders.Named<Target>> auditOrders(int rounds, long seed) {
    if (!(workload instanceof Workload.GoogleTest cases)) {
      return Orders.of(classes(), own -> staysTogether(own.get(0)), rounds, seed);
    }
    Map<List<Target>, String> names = new LinkedHashMap<>(Map.of(tests, "forward"));
    new Random(seed)
        .ints(1, CaseOrder.EXACT_SEEDS + 1)
        .distinct()
        .limit(Math.min(CaseOrder.EXACT_SEEDS, rounds + SHUFFLES_FOR_REVERSE))
        .forEach(
            own -> names.putIfAbsent(cases.binary().order().shuffled(tests, own), "seed " + own));
    return names.entrySet().stream()
        .map(order -> new Orders.Named<>(order.getValue(), order.getKey()))
        .toList();
  }

  /** Whether the test's class shares state on purpose. */
  boolean staysTogether(Target test) {
    return together.contains(test.scanClass());
  }

  /** The whole id. */
  public String id(Target test) {
    return ResultMaker.id(variant, test.asked().id());
  }

  /** The whole id of each test. */
  public List<String> ids() {
    return tests.stream().map(this::id).toList();
  }

  /** The id without its class's package. */
  String shortId(Target test) {
    return TestId.parse(id(test)).shortened();
  }

  List<List<Target>> classes() {
    Map<String, List<Target>> classes = new LinkedHashMap<>();
    tests.forEach(
        test -> classes.computeIfAbsent(test.scanClass(), name -> new ArrayList<>()).add(test));
    return List.copyOf(classes.values());
  }

  /** For an invocation, the earlier invocations of its method are suspects too. */
  Suspects<Target> suspectsFor(Target subject) {
    int at = tests.indexOf(subject.within(null));
    List<Target> earlier = new ArrayList<>(at < 0 ? tests : tests.subList(0, at));
    List<Target> later = at < 0 ? List.of() : tests.subList(at + 1, tests.size());
    InvocationRange range = subject.range();
    for (int index = 1; range != null && subject.isDivisible() && index < range.from(); index++) {
      earlier.add(subject.within(new InvocationRange(range.path(), index, 1, false)));
    }
    return Suspects.of(earlier, later, subject.scanClass(), Target::scanClass);
  }
}
