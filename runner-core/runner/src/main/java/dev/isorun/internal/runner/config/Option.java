package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.runner.config.ValueType.Syntax;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of options. One entry here gives an option its flag, its line in {@code --help}, its
 * key in isorun.toml, and its place in the arguments that results record. Help keeps this order.
 */
public final class Option<T> {
  /** The sections of {@code --help}, with the everyday ones first. */
  public enum Group {
    SELECTION("Which tests"),
    FORKS("Their JVMs"),
    ENVIRONMENT("Their environment"),
    LIMITS("How far the run goes"),
    REPORTS("Reports"),
    TERMINAL("The terminal"),
    PROJECT("The project"),
    CLUSTER("Ranks, GPUs and clusters");

    public final String heading;

    Group(String heading) {
      this.heading = heading;
    }
  }

  /** What sets one option's handling apart from another's. */
  public enum Trait {
    /** It can be given several times, and every value counts. */
    REPEATS,
    /** Results record it, so that {@code rerun} and {@code repro} set tests up alike. */
    RECORDED,
    /** It can differ between tests: an {@code [[override]]} or {@code [[config]]} can have it. */
    PER_TEST,
    /** isorun.toml has no plain key for it. */
    NO_KEY,
    /** isorun.toml may join several of its paths in one string, as in a class path. */
    JOINS_PATHS,
    /** The command line can also turn it off, as {@code --no-NAME}. */
    NEGATABLE,
    /** It makes a test wait for a debugger, which suits only a command that runs each test once. */
    DEBUGS
  }

  private static final List<Option<?>> ALL = new ArrayList<>();

  public static final Option<String> TEST =
      new Option<>(
          Group.SELECTION,
          "-t --test",
          "PATTERN",
          ValueType.TEXT,
          "FooTest, FooTest#bar*, com.example.*, or an id. Replaces the build's includes.",
          Trait.REPEATS,
          Trait.PER_TEST);
  public static final Option<String> EXCLUDE =
      new Option<>(
          Group.SELECTION,
          "--exclude",
          "PATTERN",
          ValueType.TEXT,
          "Leave these out.",
          Trait.REPEATS,
          Trait.PER_TEST);
  public static final Option<String> TAG =
      new Option<>(
          Group.SELECTION,
          "--tag",
          "EXPR",
          ValueType.TEXT,
          "A JUnit tag expression.",
          Trait.REPEATS,
          Trait.PER_TEST);
  public static final Option<String> MODULE =
      new Option<>(
          Group.SELECTION,
          "--module",
          "M",
          ValueType.TEXT,
          "Only this module; . is the root.",
          Trait.REPEATS,
          Trait.PER_TEST);
  public static final Option<String> CONFIG =
      new Option<>(
          Group.SELECTION,
          "--config",
          "NAME",
          ValueType.TEXT,
          "Only this [[config]].",
          Trait.REPEATS,
          Trait.NO_KEY);

  public static final Option<Isolation> ISOLATION =
      new Option<>(
          Group.FORKS,
          "--isolation",
          "MODE",
          ValueType.text(Isolation::parse),
          "A JVM per method (the default), invocation or class, or none: one per module.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Integer> JOBS =
      new Option<>(
          Group.FORKS,
          "-j --jobs",
          "N",
          ValueType.number(1, 4096),
          "Forks at once. Default: the build's fork count, else the cores that memory allows.");
  public static final Option<Duration> TIMEOUT =
      new Option<>(
          Group.FORKS,
          "--timeout",
          "TIME",
          ValueType.DURATION,
          "Per test: 500ms, 90, 2m, PT1M. Default: the build's, else 10m.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Integer> RETRIES =
      new Option<>(
          Group.FORKS,
          "--retries",
          "N",
          ValueType.number(0, Integer.MAX_VALUE),
          "Retry a failed test, each time in a new JVM. Default: the build's reruns.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<String> PROPERTY =
      new Option<>(
          Group.FORKS,
          "-D",
          "k=v",
          ValueType.TEXT.as(Syntax.PROPERTY),
          "A system property, for the tests and for the build.",
          Trait.RECORDED,
          Trait.REPEATS,
          Trait.NO_KEY);
  public static final Option<String> JVM_ARG =
      new Option<>(
          Group.FORKS,
          "--jvm-arg",
          "ARG",
          ValueType.TEXT,
          "One argument for the forks' JVM.",
          Trait.PER_TEST,
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<Jdk> JAVA =
      new Option<>(
          Group.FORKS,
          "--java",
          "HOME",
          ValueType.path(Jdk::at),
          "The forks' JDK.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<List<String>> WRAPPER =
      new Option<>(
          Group.FORKS,
          "--wrapper",
          "CMD",
          ValueType.text(ShellWords::split).as(Syntax.COMMAND),
          "A command to put in front of java.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Start> START =
      new Option<>(
          Group.FORKS,
          "--start",
          "MODE",
          ValueType.oneOf(Start.values()),
          "clone a warm JVM, start a fresh one, or auto (the default): clone where that is safe and"
              + " pays.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Boolean> SHARE_SETUP =
      new Option<>(
          Group.FORKS,
          "--share-setup",
          "",
          ValueType.FLAG,
          "Set a class up once, and clone that for each test. By default only Spring contexts are"
              + " shared so.",
          Trait.NEGATABLE,
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Boolean> NO_FAST_START =
      new Option<>(
          Group.FORKS,
          "--no-fast-start",
          "",
          ValueType.FLAG,
          "Start forks fresh, with no archive and no tuning flags.",
          Trait.RECORDED);
  public static final Option<Boolean> DEBUG =
      new Option<>(
          Group.FORKS,
          "--debug",
          "",
          ValueType.FLAG,
          "For one test: wait for a debugger, and lift the timeout.",
          Trait.DEBUGS,
          Trait.NO_KEY);
  public static final Option<Integer> DEBUG_PORT =
      new Option<>(
          Group.FORKS,
          "--debug-port",
          "N",
          ValueType.number(0, 65535),
          "As --debug, on this port. Default: 5005.",
          Trait.DEBUGS,
          Trait.NO_KEY);

  public static final Option<Map<String, @Nullable String>> ENV =
      new Option<>(
          Group.ENVIRONMENT,
          "-e --env",
          "K=V",
          ValueType.text(EnvAssignments::variable).as(Syntax.VARIABLE),
          "Set a variable.",
          Trait.PER_TEST,
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<Map<String, @Nullable String>> ENV_FILE =
      new Option<>(
          Group.ENVIRONMENT,
          "--env-file",
          "FILE",
          ValueType.path(EnvFile::read),
          "Set the variables of a dotenv file.",
          Trait.PER_TEST,
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> UNSET_ENV =
      new Option<>(
          Group.ENVIRONMENT,
          "--unset-env",
          "K",
          ValueType.text(EnvAssignments::checkName),
          "Remove a variable. Wins over the two above.",
          Trait.PER_TEST,
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<Boolean> CLEAR_ENV =
      new Option<>(
          Group.ENVIRONMENT,
          "--clear-env",
          "",
          ValueType.FLAG,
          "Inherit no variable.",
          Trait.PER_TEST,
          Trait.RECORDED);
  public static final Option<Matrix> MATRIX =
      new Option<>(
          Group.ENVIRONMENT,
          "--matrix",
          "K=a,b",
          ValueType.text(axis -> Matrix.parse(List.of(axis))).as(Syntax.AXIS),
          "Run once per value; <unset> is one. Several axes multiply.",
          Trait.RECORDED,
          Trait.REPEATS,
          Trait.NO_KEY);
  public static final Option<Boolean> PAIRWISE =
      new Option<>(
          Group.ENVIRONMENT,
          "--pairwise",
          "",
          ValueType.FLAG,
          "Only enough cells to cover every pair of values.",
          Trait.RECORDED);

  public static final Option<Boolean> FAIL_FAST =
      new Option<>(
          Group.LIMITS,
          "--fail-fast",
          "",
          ValueType.FLAG,
          "Start no test after the first failure.");
  public static final Option<Integer> MAX_FAILURES =
      new Option<>(
          Group.LIMITS,
          "--max-failures",
          "N",
          ValueType.number(1, Integer.MAX_VALUE),
          "Start no test after N failures.");
  public static final Option<Duration> MAX_TIME =
      new Option<>(
          Group.LIMITS,
          "--max-time",
          "TIME",
          ValueType.DURATION,
          "End the run in good order after this long, the build included, and fail it.");
  public static final Option<Integer> REPEAT =
      new Option<>(
          Group.LIMITS,
          "--repeat",
          "N",
          ValueType.number(1, 1000),
          "Run each test N times, and give its failure rate.");
  public static final Option<Boolean> FAIL_ON_SKIP =
      new Option<>(
          Group.LIMITS, "--fail-on-skip", "", ValueType.FLAG, "Exit with 1 if a test was skipped.");
  public static final Option<Boolean> FAIL_ON_FLAKY =
      new Option<>(
          Group.LIMITS,
          "--fail-on-flaky",
          "",
          ValueType.FLAG,
          "Exit with 1 if a test passed only on a retry.");
  public static final Option<Shard> SHARD =
      new Option<>(
          Group.LIMITS,
          "--shard",
          "I/N",
          ValueType.text(Shard::parse),
          "Run the Ith of N parts, counted from 1.");
  public static final Option<Path> DURATIONS =
      new Option<>(
          Group.LIMITS,
          "--durations",
          "FILE",
          ValueType.PATH,
          "Earlier results to balance the shards by.");

  public static final Option<Path> JSON =
      new Option<>(Group.REPORTS, "--json", "FILE", ValueType.PATH, "Write JSON; - is stdout.");
  public static final Option<Path> JUNIT_XML =
      new Option<>(Group.REPORTS, "--junit-xml", "FILE", ValueType.PATH, "Write JUnit XML.");
  public static final Option<Path> REPORTS_DIR =
      new Option<>(
          Group.REPORTS,
          "--reports-dir",
          "DIR",
          ValueType.PATH,
          "Write JUnit XML, one file per class.");
  public static final Option<Path> HTML =
      new Option<>(Group.REPORTS, "--html", "FILE", ValueType.PATH, "Write a self-contained page.");
  public static final Option<Path> MARKDOWN =
      new Option<>(
          Group.REPORTS, "--markdown", "FILE", ValueType.PATH, "Write a summary; - is stdout.");
  public static final Option<Path> EVENTS =
      new Option<>(
          Group.REPORTS,
          "--events",
          "FILE",
          ValueType.PATH,
          "Write JSON lines as the run goes; - is stdout.");

  public static final Option<Boolean> VERBOSE =
      new Option<>(
          Group.TERMINAL,
          "-v --verbose",
          "",
          ValueType.FLAG,
          "Also show passing tests' output, whole traces and isorun's decisions.");
  public static final Option<Boolean> QUIET =
      new Option<>(
          Group.TERMINAL,
          "-q --quiet",
          "",
          ValueType.FLAG,
          "Show only failures, warnings and the summary.");
  public static final Option<ColorChoice> COLOR =
      new Option<>(
          Group.TERMINAL,
          "--color",
          "WHEN",
          ValueType.oneOf(ColorChoice.values()),
          "auto, always or never. With auto, NO_COLOR is respected.");

  public static final Option<String> CLASS_PATH =
      new Option<>(
          Group.PROJECT,
          "-cp --class-path",
          "CP",
          ValueType.TEXT.as(Syntax.CLASS_PATH),
          "Run this class path instead of a build. DIR/* takes a directory's jars, and @FILE reads"
              + " it from a file.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<Path> SCAN =
      new Option<>(
          Group.PROJECT,
          "--scan",
          "DIR_OR_JAR",
          ValueType.PATH,
          "Where the tests are. Default: every directory on the class path.",
          Trait.JOINS_PATHS,
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> BUILD_ARG =
      new Option<>(
          Group.PROJECT,
          "--build-arg",
          "ARG",
          ValueType.TEXT,
          "Passed to Maven or Gradle.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> PROFILES =
      new Option<>(
          Group.PROJECT,
          "-P --profiles",
          "PROFILES",
          ValueType.TEXT,
          "Maven profiles to activate. For Gradle, a project property.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> TASK =
      new Option<>(
          Group.PROJECT,
          "--task",
          "NAME",
          ValueType.TEXT,
          "Run the tests of this Gradle task. Default: those of check.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<Boolean> INTEGRATION =
      new Option<>(
          Group.PROJECT,
          "--integration",
          "",
          ValueType.FLAG,
          "Also run Failsafe's tests, against the packaged jar and with their services up.",
          Trait.RECORDED);

  public static final Option<String> IGNORE_SETTING =
      new Option<>(
          Group.PROJECT,
          "--ignore-setting",
          "NAME",
          ValueType.TEXT,
          "Run as if the build lacked this setting: one that isorun refuses, or one about failures,"
              + " time or order.",
          Trait.RECORDED,
          Trait.REPEATS);

  /** How the Maven extension and the Gradle plugin hand over one execution or task. */
  public static final Option<Path> BUILD_FACTS =
      new Option<>(Group.PROJECT, "--build-facts", "FILE", ValueType.PATH, "", Trait.NO_KEY);

  public static final Option<Boolean> NO_BUILD =
      new Option<>(
          Group.PROJECT, "--no-build", "", ValueType.FLAG, "Use what is compiled.", Trait.RECORDED);
  public static final Option<String> SUITE =
      new Option<>(
          Group.PROJECT,
          "--suite",
          "NAME",
          ValueType.TEXT,
          "Run a bundled suite instead of a build: tuning or transport.",
          Trait.RECORDED,
          Trait.NO_KEY);
  public static final Option<Path> GTEST =
      new Option<>(
          Group.PROJECT,
          "--gtest",
          "BINARY",
          ValueType.PATH,
          "Run this GoogleTest binary's cases instead of a build, each in its own process.",
          Trait.RECORDED,
          Trait.REPEATS,
          Trait.NO_KEY);
  public static final Option<Path> CASES =
      new Option<>(
          Group.PROJECT, "--cases", "FILE", ValueType.PATH, "", Trait.RECORDED, Trait.NO_KEY);
  public static final Option<Path> CONFIG_FILE =
      new Option<>(
          Group.PROJECT,
          "--config-file",
          "FILE",
          ValueType.PATH,
          "Default: isorun.toml in the project, if it is there.",
          Trait.RECORDED,
          Trait.NO_KEY);
  public static final Option<Path> STATE_DIR =
      new Option<>(
          Group.PROJECT,
          "--state-dir",
          "DIR",
          ValueType.PATH,
          "For results, logs and caches. Default: .isorun in the project.");

  public static final Option<Integer> RANKS =
      new Option<>(
          Group.CLUSTER,
          "--ranks",
          "N",
          ValueType.number(1, RankNeeds.MOST_RANKS),
          "For tests that leave their number of ranks open (default: their least), and for"
              + " --gtest.",
          Trait.RECORDED);
  public static final Option<String> GPUS =
      new Option<>(
          Group.CLUSTER,
          "--gpus",
          "0,1",
          ValueType.TEXT,
          "The GPUs to share out. Default: all that the shell allows.",
          Trait.RECORDED);
  public static final Option<GpuVisibility> GPU_VISIBILITY =
      new Option<>(
          Group.CLUSTER,
          "--gpu-visibility",
          "WHICH",
          ValueType.oneOf(GpuVisibility.values()),
          "What a rank sees: its own GPUs, or shared: all of the test's on its node. Default: own,"
              + " but shared for GoogleTest and the transport suite.",
          Trait.RECORDED,
          Trait.PER_TEST);
  public static final Option<String> RESOURCES =
      new Option<>(
          Group.CLUSTER,
          "--resources",
          "NAME=N",
          ValueType.TEXT.as(Syntax.COUNT),
          "How much there is of a counted resource. Default: 1.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> LAUNCHER =
      new Option<>(
          Group.CLUSTER,
          "--launcher",
          "NAME",
          ValueType.TEXT,
          "What starts ranks: local (the default), mpi or slurm.",
          Trait.RECORDED);
  public static final Option<String> LAUNCHER_ARG =
      new Option<>(
          Group.CLUSTER,
          "--launcher-arg",
          "ARG",
          ValueType.TEXT,
          "One argument for mpirun or srun.",
          Trait.RECORDED,
          Trait.REPEATS);
  public static final Option<String> MPIRUN =
      new Option<>(
          Group.CLUSTER,
          "--mpirun",
          "COMMAND",
          ValueType.TEXT,
          "Default: mpirun or mpiexec on the PATH.",
          Trait.RECORDED);
  public static final Option<String> HOSTS =
      new Option<>(
          Group.CLUSTER, "--hosts", "A,B", ValueType.TEXT, "The hosts for mpirun.", Trait.RECORDED);
  public static final Option<Path> HOSTFILE =
      new Option<>(
          Group.CLUSTER,
          "--hostfile",
          "FILE",
          ValueType.PATH,
          "The same, in mpirun's own format.",
          Trait.RECORDED);
  public static final Option<Boolean> JSIG =
      new Option<>(
          Group.CLUSTER,
          "--jsig",
          "",
          ValueType.FLAG,
          "Preload libjsig, so that native libraries cannot take the JVM's signals.",
          Trait.RECORDED,
          Trait.PER_TEST);

  public final Group group;

  /** Its spellings on the command line; the long one is last. */
  public final List<String> names;

  /** What help calls its value. */
  public final String label;

  public final ValueType<T> type;

  /** Empty for an option that help leaves out. */
  public final String help;

  private final Set<Trait> traits;

  private Option(
      Group group, String names, String label, ValueType<T> type, String help, Trait... traits) {
    this.group = group;
    this.names = List.of(names.split(" "));
    this.label = label;
    this.type = type;
    this.help = help;
    this.traits = Set.of(traits);
    ALL.add(this);
  }

  public static List<Option<?>> all() {
    return Collections.unmodifiableList(ALL);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Its long spelling, such as {@code --jobs}. */
  public String flag() {
    return names.get(names.size() - 1);
  }

  /** Its name in isorun.toml, such as {@code jobs}. */
  public String key() {
    return flag().substring(2);
  }

  /**
   * Parses one value.
   *
   * @throws UsageException that names this option, if the text is wrong for it
   */
  public T parse(String text) {
    try {
      return type.parser().apply(text);
    } catch (UsageException e) {
      throw new UsageException(flag() + " " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return flag();
  }
}
