package dev.isorun.internal.runner.schedule;

import static dev.isorun.internal.runner.support.Escapes.wellFormed;
import static java.util.Objects.requireNonNull;

import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.OperatingSystem;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.plan.ShownValues;
import dev.isorun.internal.runner.plan.Variant;
import dev.isorun.internal.runner.results.ForkRecord;
import dev.isorun.internal.runner.results.Outcome;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.results.Status;
import dev.isorun.internal.runner.results.TestResult;
import dev.isorun.internal.runner.select.IdScope;
import dev.isorun.internal.runner.support.Inherited;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes results from outcomes: whole ids, output as text, secrets masked. Thread-safe. */
public final class ResultMaker {
  private static final long OUTPUT_BUDGET = 256L << 20;
  private static final int KEPT_OVER_BUDGET = 1024;

  private final Path root;
  private final List<String> reproArgs;
  private final AtomicLong outputChars = new AtomicLong();
  private final WholeOutput wholeOutput = new WholeOutput();
  private final Secrets inherited = Secrets.of(Inherited.variables(), List.of());

  // Looking for secrets costs more than all else in a result.
  private final Map<Variant, UnaryOperator<String>> cleaners = new ConcurrentHashMap<>();
  private final Map<Variant, Map<String, @Nullable String>> shownVariables =
      new ConcurrentHashMap<>();

  /** {@code reproArgs} tell {@code isorun repro} where the results are. */
  public ResultMaker(Path root, List<String> reproArgs) {
    this.root = root;
    this.reproArgs = reproArgs;
  }

  /** The output of the results that it has made. */
  public WholeOutput wholeOutput() {
    return wholeOutput;
  }

  /** The result of a test that ran in fork number {@code fork}. */
  public TestResult of(Variant variant, TestOutcome outcome, long pid, int fork) {
    UnaryOperator<String> clean = cleaner(variant);
    TestResult result =
        result(
            variant,
            outcome.test(),
            fields(outcome, pid, fork, outcome.verdict(), clean),
            clean,
            false);
    if (Stream.of(outcome.stdout(), outcome.stderr())
        .anyMatch(slice -> slice.to() - slice.from() > 2L * keptBytes(outcome.verdict()))) {
      wholeOutput.remember(result, outcome.stdout(), outcome.stderr(), clean);
    }
    List<Outcome> ranks =
        outcome.ranks().stream()
            .map(rank -> fields(rank.outcome(), rank.pid(), fork, outcome.verdict(), clean))
            .toList();
    return ranks.isEmpty() ? result : result.with(result.outcome(), List.of(), ranks);
  }

  /** {@code whole} is the verdict of the test, of which this may be one rank's part. */
  private Outcome fields(
      TestOutcome outcome, long pid, int fork, Verdict whole, UnaryOperator<String> clean) {
    Verdict verdict = outcome.verdict();
    int keep = keptBytes(whole);
    String stdout = clean.apply(outcome.stdout().read(keep));
    String stderr = clean.apply(outcome.stderr().read(keep));
    outputChars.addAndGet(stdout.length() + stderr.length());
    return new Outcome(
        status(verdict),
        outcome.durationMs(),
        verdict.message() == null ? null : clean.apply(verdict.message()),
        verdict.trace() == null ? null : clean.apply(verdict.trace()),
        outcome.warnings().stream().map(clean).toList(),
        verdict.exitCode(),
        verdict.signal(),
        pid == 0 ? null : pid,
        fork,
        stdout,
        stderr,
        verdict.empty());
  }

  private int keptBytes(Verdict verdict) {
    return verdict.isFailure() || outputChars.get() < OUTPUT_BUDGET
        ? LogSlice.KEPT_BYTES
        : KEPT_OVER_BUDGET;
  }

  /** The result of a test that has had no fork. */
  public TestResult of(Variant variant, TestInfo test, Verdict verdict) {
    UnaryOperator<String> clean = cleaner(variant);
    Outcome fields =
        new Outcome(
            status(verdict),
            0,
            verdict.message() == null ? null : clean.apply(verdict.message()),
            verdict.trace() == null ? null : clean.apply(verdict.trace()),
            List.of(),
            verdict.exitCode(),
            verdict.signal(),
            null,
            null,
            "",
            "",
            verdict.empty());
    return result(variant, test, fields, clean, false);
  }

  /**
   * The result of a test whose earlier pass stands. Every report shows its message or its output.
   */
  TestResult reused(Variant variant, TestInfo test) {
    String notice = "reused: it was not run, since nothing that it read has changed";
    Outcome fields =
        new Outcome(
            Status.PASSED,
            0,
            notice,
            null,
            List.of(),
            null,
            null,
            null,
            null,
            // Gradle's report joins the output of a class's tests.
            "isorun: " + id(variant, test.id()) + " is " + notice + "\n",
            "",
            false);
    return result(variant, test, fields, cleaner(variant), true);
  }

  private TestResult result(
      Variant variant, TestInfo test, Outcome o, UnaryOperator<String> clean, boolean reused) {
    IdScope scope = variant.scope();
    String id = id(variant, test.id());
    List<String> repro = new ArrayList<>(List.of("isorun", "repro", id));
    repro.addAll(reproArgs);
    return new TestResult(
        id,
        test.uniqueId() == null ? null : clean.apply(test.uniqueId()),
        scope.module(),
        test.className(),
        test.methodName() == null ? null : wellFormed(test.methodName()),
        clean.apply(test.displayName()),
        test.reportNames().map(clean),
        test.invocation() == null ? null : clean.apply(test.invocation()),
        test.ownConfig() != null ? test.ownConfig() : scope.config(),
        scope.cell().isEmpty() ? null : scope.cell(),
        shownVariables.computeIfAbsent(variant, ShownValues::env),
        o,
        List.of(),
        List.of(),
        OperatingSystem.CURRENT.shell().join(repro),
        reused);
  }

  /** The id in results of what a worker calls {@code testId}. */
  public static String id(Variant variant, String testId) {
    return wellFormed(variant.scope().id(testId));
  }

  /** The record of a fork that has ended. */
  ForkRecord fork(
      Variant variant, ForkRunner.Ended ended, int slot, long startMs, List<String> order) {
    long durationMs = ended.report().exit().durationMs();
    return fork(
        variant,
        ended.jvm(),
        slot,
        startMs,
        Math.max(0, durationMs - ended.report().testMs()),
        durationMs,
        order,
        ended.files().stream().map(this::relative).toList(),
        ended.report().exit().wasClone() ? Start.CLONE : Start.FRESH);
  }

  /** The record of a fork that is only planned. */
  public ForkRecord fork(PlannedFork fork) {
    return fork(
        fork.variant(), fork.variant().jvm(1), 1, 0, 0, 0, fork.ids(), List.of(), Start.FRESH);
  }

  private ForkRecord fork(
      Variant variant,
      Jvm jvm,
      int slot,
      long startMs,
      long setUpMs,
      long durationMs,
      List<String> order,
      List<String> files,
      Start start) {
    Map<String, String> inheritedOptions = new LinkedHashMap<>();
    Secrets.maskEnv(jvm.environment().javaOptions())
        .forEach((name, value) -> inheritedOptions.put(name, requireNonNull(value)));
    inheritedOptions.keySet().removeAll(variant.env().keySet());
    return new ForkRecord(
        jvm.jdk().java().toString(),
        ShownValues.args(variant, jvm.args()),
        relative(jvm.environment().directory()),
        slot,
        startMs,
        setUpMs,
        durationMs,
        order,
        files,
        jvm.environment().clear(),
        variant.timeout().toMillis(),
        inheritedOptions,
        start);
  }

  private String relative(Path path) {
    if (path.equals(root)) {
      return ".";
    }
    return (path.startsWith(root) ? root.relativize(path) : path).toString();
  }

  /** Masks the secrets of all these variants in a text that belongs to no test. */
  public String masked(String text, Collection<Variant> variants) {
    String masked = inherited.scrub(text);
    for (Variant variant : variants) {
      masked = cleaner(variant).apply(masked);
    }
    return masked;
  }

  private UnaryOperator<String> cleaner(Variant variant) {
    return cleaners.computeIfAbsent(variant, this::newCleaner);
  }

  private UnaryOperator<String> newCleaner(Variant variant) {
    Map<String, @Nullable String> named = new HashMap<>(variant.module().systemProperties());
    named.putAll(variant.env());
    Secrets own = Secrets.of(named, variant.jvmArgs());
    return text -> text.isEmpty() ? text : wellFormed(inherited.scrub(own.scrub(text)));
  }

  private static Status status(Verdict verdict) {
    return switch (verdict.kind()) {
      case PASSED -> Status.PASSED;
      case FAILED -> Status.FAILED;
      case CRASHED -> Status.CRASHED;
      case TIMED_OUT -> Status.TIMED_OUT;
      case SKIPPED -> Status.SKIPPED;
      case NOT_RUN -> Status.NOT_RUN;
    };
  }
}
