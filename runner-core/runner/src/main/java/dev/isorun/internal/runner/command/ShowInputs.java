package dev.isorun.internal.runner.command;

import dev.isorun.internal.runner.affected.InputReport;
import dev.isorun.internal.runner.affected.PlanRecords;
import dev.isorun.internal.runner.affected.Reuse;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.console.Terminal;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.plan.PlannedFork;
import dev.isorun.internal.runner.report.StatusText;
import dev.isorun.internal.runner.results.RunVerdict;
import dev.isorun.internal.runner.workspace.Configuration;
import dev.isorun.internal.runner.workspace.RequestContext;
import dev.isorun.internal.runner.workspace.Run;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Carries out {@link Request.Inputs}. */
public final class ShowInputs {
  private final Terminal terminal;
  private final Map<String, Integer> readers = new TreeMap<>();
  private int tests;
  private int forksWithout;

  private ShowInputs(Terminal terminal) {
    this.terminal = terminal;
  }

  public static RunVerdict show(Request.Inputs request, RequestContext context) {
    Options options =
        request.id() == null
            ? request.options()
            : request.options().with(Option.TEST, request.id());
    try (Run run =
        new Run(Configuration.read(request.project(), options), Run.Goal.LIST, context)) {
      ShowInputs shown = new ShowInputs(run.terminal);
      Reuse reuse = Reuse.of(run.session, run.options, run.workspace.cache().directory());
      boolean any = false;
      do {
        Plan plan = run.ownPartOf(run.plan());
        PlanRecords records = reuse.recordsOf(plan);
        for (PlannedFork fork : plan.forks()) {
          any = true;
          if (request.id() == null) {
            shown.count(records.report(fork));
          } else {
            shown.describe(fork, records);
          }
        }
      } while (run.nextPart());
      if (any && request.id() == null) {
        shown.printSettings();
      }
      return any ? RunVerdict.PASSED : run.noTests();
    }
  }

  private void describe(PlannedFork fork, PlanRecords records) {
    int others = fork.targets().size() - 1;
    print(fork.ids().get(0) + (others == 0 ? "" : " and " + others + " more in its JVM"));
    String reason = records.decide(fork).reason();
    print(
        reason == null
            ? "  --affected would reuse it"
            : "  --affected would run it, because " + reason);
    records
        .report(fork)
        .ifPresent(
            report -> {
              print("  it last ran because " + report.ranBecause());
              report
                  .lines(terminal.verbosity() == Terminal.Verbosity.VERBOSE)
                  .forEach(line -> print("  " + line));
            });
  }

  private void count(Optional<InputReport> report) {
    int passed = report.map(InputReport::tests).orElse(0);
    tests += passed;
    forksWithout += passed == 0 ? 1 : 0;
    report.ifPresent(
        known -> known.settings().forEach(name -> readers.merge(name, passed, Integer::sum)));
  }

  /** The rarest come first: what every test reads is mostly the JVM's and JUnit's own. */
  private void printSettings() {
    if (tests == 0) {
      print("No test has a record of what it read: make them with `isorun run --affected`");
      return;
    }
    print(
        "Of "
            + StatusText.count(tests, "test")
            + " with a record, so many read each variable and -Dproperty (* is all names, = all values):");
    readers.entrySet().stream()
        .sorted(
            Comparator.comparing(
                    (Map.Entry<String, Integer> read) -> read.getKey().startsWith("-D"))
                .thenComparing(Map.Entry::getValue))
        .forEach(read -> print("%7d  %s".formatted(read.getValue(), read.getKey())));
    if (forksWithout > 0) {
      print(
          StatusText.count(forksWithout, "fork") + " with no record: `isorun inputs ID` says why");
    }
  }

  private void print(String line) {
    terminal.println(Terminal.printable(line));
  }
}
