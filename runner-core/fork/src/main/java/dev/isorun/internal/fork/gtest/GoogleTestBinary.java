package dev.isorun.internal.fork.gtest;

import static java.util.stream.Collectors.joining;

import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.fork.process.Exit;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A GoogleTest binary whose cases have been listed. Instances compare by identity. */
public final class GoogleTestBinary {
  /** Each of these would change which cases a process runs, or how it reports them. */
  private static final List<String> INTERFERING_VARIABLES =
      List.of(
          "GTEST_ALSO_RUN_DISABLED_TESTS",
          "GTEST_BREAK_ON_FAILURE",
          "GTEST_BRIEF",
          "GTEST_FAIL_FAST",
          "GTEST_FILTER",
          "GTEST_OUTPUT",
          "GTEST_REPEAT",
          "GTEST_SHARD_INDEX",
          "GTEST_SHARD_STATUS_FILE",
          "GTEST_SHUFFLE",
          "GTEST_STREAM_RESULT_TO",
          "GTEST_THROW_ON_FAILURE",
          "GTEST_TOTAL_SHARDS",
          "TESTBRIDGE_TEST_ONLY",
          "TESTBRIDGE_TEST_RUNNER_FAIL_FAST",
          "XML_OUTPUT_FILE");

  /** Linux takes 128 KiB in one argument, and Windows 32 KiB in all. */
  private static final int LONGEST_FILTER = 8000;

  private static final int LONGEST_PARAMETER = 100;

  private final List<String> command;
  private final List<Target> cases;
  private final CaseOrder order;

  private GoogleTestBinary(List<String> command, List<Target> cases, boolean filtered) {
    this.command = command;
    this.cases = cases;
    this.order = new CaseOrder(cases, !filtered);
  }

  /** Unsets the variables of this process that must not reach a binary unless the user says so. */
  public static Map<String, @Nullable String> inheritedVariablesToUnset() {
    Map<String, @Nullable String> unset = new TreeMap<>();
    INTERFERING_VARIABLES.stream()
        .filter(name -> System.getenv(name) != null)
        .forEach(name -> unset.put(name, null));
    return unset;
  }

  /** Runs {@code command} so that it lists its cases in {@code files}, for {@link #listedIn}. */
  public static Exit list(
      List<String> command, Jvm jvm, Duration timeout, ForkHost host, ForkFiles files)
      throws IOException {
    List<String> words = new ArrayList<>(jvm.wrapper());
    words.addAll(command);
    // To a file, because main may print lines of its own among those of the list.
    words.addAll(List.of("--gtest_list_tests", outputFlag(files)));
    return host.start(words, jvm.environment(), files).await(timeout, timeout, event -> {});
  }

  /**
   * @throws SetupException if the listing failed
   * @throws UsageException if it is empty, which would otherwise look like a pass
   */
  public static GoogleTestBinary listedIn(List<String> command, Jvm jvm, Exit exit, ForkFiles files)
      throws IOException {
    XmlReport listing = XmlReport.read(reportFile(files));
    if (listing == null || exit.code() == null || exit.code() != 0) {

      String printed =
          LogSlice.of(files.stderr()).read(1024) + LogSlice.of(files.stdout()).read(512);
      throw new SetupException(
          "cannot list the cases of %s: %s\n%s"
              .formatted(ShellWords.join(command), whyNoListing(exit), printed)
              .strip());
    }
    if (listing.cases().isEmpty()) {
      throw new UsageException(
          ShellWords.join(command)
              + " has no cases: check any --gtest_filter or GTEST_FILTER that it is given");
    }
    boolean filtered =
        jvm.environment().get("GTEST_FILTER") != null
            || command.stream().anyMatch(word -> word.matches("--gtest_(filter|flagfile)=.*"));
    return new GoogleTestBinary(
        command,
        listing.cases().values().stream().map(GoogleTestBinary::target).toList(),
        filtered);
  }

  private static String whyNoListing(Exit exit) {
    if (exit.code() == null) {
      return "--gtest_list_tests did not finish in time";
    }
    return exit.code() == 0
        ? "--gtest_list_tests wrote no list. Check that it is a binary of GoogleTest 1.10 or later, and that it knows each --gtest_ flag that it is given"
        : "--gtest_list_tests ended with exit code " + exit.code();
  }

  private static Target target(XmlReport.Case listed) {
    String parameter = listed.parameter();
    String shown =
        parameter == null
            ? listed.name()
            : "%s (%s)"
                .formatted(
                    listed.name(),
                    parameter.length() > LONGEST_PARAMETER
                        ? parameter.substring(0, LONGEST_PARAMETER) + "..."
                        : parameter);
    return new Target(caseNamed(listed.suite(), listed.name(), shown), listed.suite(), null);
  }

  /** A case as isorun names it. */
  public static TestInfo caseNamed(String suite, String name, String shown) {
    return new TestInfo(
        TestId.ofMethod(suite, name, "").toString(),
        "[engine:" + TestInfo.GOOGLE_TEST + "]/[test:" + suite + "." + name + "]",
        suite,
        name,
        shown);
  }

  /** The case that GoogleTest calls {@code Suite.Case}, if the binary has it. */
  public Optional<Target> find(String name) {
    int position = order.position(name);
    return position < 0 ? Optional.empty() : Optional.of(cases.get(position));
  }

  /** GoogleTest's own name for a case: {@code Suite.Case}. */
  static String nameOf(Target target) {
    return target.scanClass() + "." + target.test().methodName();
  }

  static Path reportFile(ForkFiles files) {
    return files.directory().resolve("gtest.xml").toAbsolutePath();
  }

  static String outputFlag(ForkFiles files) {
    return "--gtest_output=xml:" + reportFile(files);
  }

  /** The executable and the user's arguments. */
  public List<String> command() {
    return command;
  }

  /** In the order in which it runs them by default. */
  public List<Target> cases() {
    return cases;
  }

  public CaseOrder order() {
    return order;
  }

  /** The flags that run just these cases, in this order as far as {@link CaseOrder} can. */
  public List<String> flagsFor(List<Target> targets, Path directory) throws IOException {
    List<String> names = targets.stream().map(GoogleTestBinary::nameOf).distinct().toList();
    // A filter has no escapes, and the name of a typed suite may hold either character.
    String filter =
        names.stream()
            .map(name -> name.replace(':', '?').replace('-', '?'))
            .collect(joining(":", "--gtest_filter=", ""));
    List<String> flags = new ArrayList<>();
    flags.add(
        filter.length() <= LONGEST_FILTER
            ? filter
            : "--gtest_flagfile="
                + Files.writeString(directory.resolve("gtest.flags"), filter).toAbsolutePath());
    order
        .seedFor(names)
        .ifPresent(seed -> flags.addAll(List.of("--gtest_shuffle", "--gtest_random_seed=" + seed)));
    return flags;
  }
}
