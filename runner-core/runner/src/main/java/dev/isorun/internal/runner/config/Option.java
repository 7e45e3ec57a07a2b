package dev.isorun.internal.runner.config;

import static dev.isorun.internal.runner.config.Option.Group.CLUSTER;
import static dev.isorun.internal.runner.config.Option.Group.ENVIRONMENT;
import static dev.isorun.internal.runner.config.Option.Group.FORKS;
import static dev.isorun.internal.runner.config.Option.Group.LIMITS;
import static dev.isorun.internal.runner.config.Option.Group.PROJECT;
import static dev.isorun.internal.runner.config.Option.Group.REPORTS;
import static dev.isorun.internal.runner.config.Option.Group.SELECTION;
import static dev.isorun.internal.runner.config.Option.Group.TERMINAL;
import static dev.isorun.internal.runner.config.Option.Trait.DEBUGS;
import static dev.isorun.internal.runner.config.Option.Trait.JOINS_PATHS;
import static dev.isorun.internal.runner.config.Option.Trait.NEGATABLE;
import static dev.isorun.internal.runner.config.Option.Trait.NO_KEY;
import static dev.isorun.internal.runner.config.Option.Trait.PER_TEST;
import static dev.isorun.internal.runner.config.Option.Trait.RECORDED;
import static dev.isorun.internal.runner.config.Option.Trait.REPEATS;
import static dev.isorun.internal.runner.config.ValueType.DURATION;
import static dev.isorun.internal.runner.config.ValueType.FLAG;
import static dev.isorun.internal.runner.config.ValueType.PATH;
import static dev.isorun.internal.runner.config.ValueType.TEXT;
import static dev.isorun.internal.runner.config.ValueType.number;
import static dev.isorun.internal.runner.config.ValueType.oneOf;
import static dev.isorun.internal.runner.config.ValueType.path;
import static dev.isorun.internal.runner.config.ValueType.text;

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
      option(SELECTION, "-t --test PATTERN", TEXT, REPEATS, PER_TEST)
          .help("FooTest, FooTest#bar*, com.example.*, or an id. Replaces the build's includes.");
  public static final Option<String> EXCLUDE =
      option(SELECTION, "--exclude PATTERN", TEXT, REPEATS, PER_TEST).help("Leave these out.");
  public static final Option<String> TAG =
      option(SELECTION, "--tag EXPR", TEXT, REPEATS, PER_TEST)
          .help("A JUnit tag expression. CTest's labels are tags.");
  public static final Option<String> MODULE =
      option(SELECTION, "--module M", TEXT, REPEATS, PER_TEST)
          .help("Only this module; . is the root.");
  public static final Option<String> CONFIG =
      option(SELECTION, "--config NAME", TEXT, REPEATS, NO_KEY).help("Only this [[config]].");

  public static final Option<Isolation> ISOLATION =
      option(FORKS, "--isolation MODE", text(Isolation::parse), PER_TEST, RECORDED)
          .help("A JVM per method (the default), invocation or class, or none: one per module.");
  public static final Option<Integer> JOBS =
      option(FORKS, "-j --jobs N", number(1, 4096))
          .help(
              "Forks at once. Default: the build's fork count, else the cores that memory allows.");
  public static final Option<String> OVERLAP_AT =
      option(FORKS, "--overlap-at PLACE", ValueType.PLACE, RECORDED, REPEATS)
          .help("A port or path that forks may use at the same time, or all.");
  public static final Option<Duration> TIMEOUT =
      option(FORKS, "--timeout TIME", DURATION, PER_TEST, RECORDED)
          .help("Per test: 500ms, 90, 2m, PT1M. Default: the build's, else 10m.");
  public static final Option<Integer> RETRIES =
      option(FORKS, "--retries N", number(0, Integer.MAX_VALUE), PER_TEST, RECORDED)
          .help("Retry a failed test, each time in a new JVM. Default: the build's reruns.");
  public static final Option<String> PROPERTY =
      option(FORKS, "-D k=v", TEXT.as(Syntax.PROPERTY), RECORDED, REPEATS, NO_KEY)
          .help("A system property, for the tests and for the build.");
  public static final Option<String> JVM_ARG =
      option(FORKS, "--jvm-arg ARG", TEXT, PER_TEST, RECORDED, REPEATS)
          .help("One argument for the forks' JVM.");
  public static final Option<Jdk> JAVA =
      option(FORKS, "--java HOME", path(Jdk::at), PER_TEST, RECORDED).help("The forks' JDK.");
  public static final Option<List<String>> WRAPPER =
      option(FORKS, "--wrapper CMD", text(ShellWords::split).as(Syntax.COMMAND), PER_TEST, RECORDED)
          .help("A command to put in front of java.");
  public static final Option<Start> START =
      option(FORKS, "--start MODE", oneOf(Start.values()), PER_TEST, RECORDED)
          .help(
              "clone a warm JVM, start a fresh one, or auto (the default): clone where that is safe and"
                  + " pays.");
  public static final Option<Boolean> SHARE_SETUP =
      option(FORKS, "--share-setup", FLAG, NEGATABLE, PER_TEST, RECORDED)
          .help(
              "Set a class up once, and clone that for each test. By default only applications and"
                  + " slow set-ups are shared so.");
  public static final Option<Boolean> NO_FAST_START =
      option(FORKS, "--no-fast-start", FLAG, RECORDED)
          .help("Start forks fresh, with no archive and no tuning flags.");
  public static final Option<Boolean> NO_LEARNING =
      option(FORKS, "--no-learning", FLAG)
          .help("Let each clone load and compile the project and its libraries itself.");
  public static final Option<Boolean> DEBUG =
      option(FORKS, "--debug", FLAG, DEBUGS, NO_KEY)
          .help("For one test: wait for a debugger, and lift the timeout.");
  public static final Option<Integer> DEBUG_PORT =
      option(FORKS, "--debug-port N", number(0, 65535), DEBUGS, NO_KEY)
          .help("As --debug, on this port. Default: 5005.");

  public static final Option<Map<String, @Nullable String>> ENV =
      option(
              ENVIRONMENT,
              "-e --env K=V",
              text(EnvAssignments::variable).as(Syntax.VARIABLE),
              PER_TEST,
              RECORDED,
              REPEATS)
          .help("Set a variable.");
  public static final Option<Map<String, @Nullable String>> ENV_FILE =
      option(ENVIRONMENT, "--env-file FILE", path(EnvFile::read), PER_TEST, RECORDED, REPEATS)
          .help("Set the variables of a dotenv file.");
  public static final Option<String> UNSET_ENV =
      option(
              ENVIRONMENT,
              "--unset-env K",
              text(EnvAssignments::checkName),
              PER_TEST,
              RECORDED,
              REPEATS)
          .help("Remove a variable. Wins over the two above.");
  public static final Option<Boolean> CLEAR_ENV =
      option(ENVIRONMENT, "--clear-env", FLAG, PER_TEST, RECORDED).help("Inherit no variable.");
  public static final Option<Matrix> MATRIX =
      option(
              ENVIRONMENT,
              "--matrix K=a,b",
              text(axis -> Matrix.parse(List.of(axis))).as(Syntax.AXIS),
              RECORDED,
              REPEATS,
              NO_KEY)
          .help("Run once per value; <unset> is one. Several axes multiply.");
  public static final Option<Matrix> MATRIX_PROPERTY =
      option(
              ENVIRONMENT,
              "--matrix-property K=a,b",
              text(Matrix::parseProperty).as(Syntax.AXIS),
              RECORDED,
              REPEATS,
              NO_KEY)
          .help("An axis of a system property.");
  public static final Option<Boolean> PAIRWISE =
      option(ENVIRONMENT, "--pairwise", FLAG, RECORDED)
          .help("Only enough cells to cover every pair of values.");

  public static final Option<Boolean> AFFECTED =
      option(LIMITS, "--affected", FLAG, NEGATABLE)
          .help("Reuse a recorded pass where nothing that the test read has changed.");
  public static final Option<Boolean> CHECK_AFFECTED =
      option(LIMITS, "--check-affected", FLAG)
          .help("Run and record all tests; name any failure that --affected would have missed.");
  public static final Option<Path> RECORDS =
      option(LIMITS, "--records DIR", PATH)
          .help("For --affected. Default: in the state directory.");
  public static final Option<Boolean> ALWAYS_RUN =
      option(LIMITS, "--always-run", FLAG, PER_TEST).help("Never reuse these tests' passes.");
  public static final Option<Boolean> FAIL_FAST =
      option(LIMITS, "--fail-fast", FLAG).help("Start no test after the first failure.");
  public static final Option<Integer> MAX_FAILURES =
      option(LIMITS, "--max-failures N", number(1, Integer.MAX_VALUE))
          .help("Start no test after N failures.");
  public static final Option<Duration> MAX_TIME =
      option(LIMITS, "--max-time TIME", DURATION)
          .help("End the run in good order after this long, the build included, and fail it.");
  public static final Option<Integer> REPEAT =
      option(LIMITS, "--repeat N", number(1, 1000))
          .help("Run each test N times, and give its failure rate.");
  public static final Option<Boolean> FAIL_ON_SKIP =
      option(LIMITS, "--fail-on-skip", FLAG).help("Exit with 1 if a test was skipped.");
  public static final Option<Boolean> FAIL_ON_FLAKY =
      option(LIMITS, "--fail-on-flaky", FLAG).help("Exit with 1 if a test passed only on a retry.");
  public static final Option<Shard> SHARD =
      option(LIMITS, "--shard I/N", text(Shard::parse))
          .help("Run the Ith of N parts, counted from 1.");
  public static final Option<Path> DURATIONS =
      option(LIMITS, "--durations FILE", PATH).help("Earlier results to balance the shards by.");

  public static final Option<Path> JSON =
      option(REPORTS, "--json FILE", PATH).help("Write JSON; - is stdout.");
  public static final Option<Path> JUNIT_XML =
      option(REPORTS, "--junit-xml FILE", PATH).help("Write JUnit XML.");
  public static final Option<Path> REPORTS_DIR =
      option(REPORTS, "--reports-dir DIR", PATH).help("Write JUnit XML, one file per class.");
  public static final Option<Path> HTML =
      option(REPORTS, "--html FILE", PATH).help("Write a self-contained page.");
  public static final Option<Path> MARKDOWN =
      option(REPORTS, "--markdown FILE", PATH).help("Write a summary; - is stdout.");
  public static final Option<Path> EVENTS =
      option(REPORTS, "--events FILE", PATH).help("Write JSON lines as the run goes; - is stdout.");

  public static final Option<Boolean> VERBOSE =
      option(TERMINAL, "-v --verbose", FLAG)
          .help("Also show passing tests' output, whole traces and isorun's decisions.");
  public static final Option<Boolean> QUIET =
      option(TERMINAL, "-q --quiet", FLAG).help("Show only failures, warnings and the summary.");
  public static final Option<ColorChoice> COLOR =
      option(TERMINAL, "--color WHEN", oneOf(ColorChoice.values()))
          .help("auto, always or never. With auto, NO_COLOR is respected.");

  public static final Option<String> CLASS_PATH =
      option(PROJECT, "-cp --class-path CP", TEXT.as(Syntax.CLASS_PATH), RECORDED, REPEATS)
          .help(
              "Run this class path instead of a build. DIR/* takes a directory's jars, and @FILE reads"
                  + " it from a file.");
  public static final Option<Path> SCAN =
      option(PROJECT, "--scan DIR_OR_JAR", PATH, JOINS_PATHS, RECORDED, REPEATS)
          .help("Where the tests are. Default: every directory on the class path.");
  public static final Option<String> BUILD_ARG =
      option(PROJECT, "--build-arg ARG", TEXT, RECORDED, REPEATS)
          .help("Passed to Maven, Gradle or cmake --build.");
  public static final Option<String> PROFILES =
      option(PROJECT, "-P --profiles PROFILES", TEXT, RECORDED, REPEATS)
          .help("Maven profiles to activate. For Gradle, a project property.");
  public static final Option<String> TASK =
      option(PROJECT, "--task NAME", TEXT, RECORDED, REPEATS)
          .help("Run the tests of this Gradle task. Default: those of check.");
  public static final Option<String> PRESET =
      option(PROJECT, "--preset NAME", TEXT, RECORDED)
          .help("In a CMake project's sources: run the tests of this test preset.");
  public static final Option<String> BUILD_CONFIG =
      option(PROJECT, "--build-config NAME", TEXT, RECORDED)
          .help("The CMake configuration to build and test, as for ctest -C.");
  public static final Option<Boolean> INTEGRATION =
      option(PROJECT, "--integration", FLAG, RECORDED)
          .help("Also run Failsafe's tests, against the packaged jar and with their services up.");

  public static final Option<String> IGNORE_SETTING =
      option(PROJECT, "--ignore-setting NAME", TEXT, RECORDED, REPEATS)
          .help(
              "Run as if the build lacked this setting: one that isorun refuses, or one about failures,"
                  + " time or order.");

  /** How the Maven extension and the Gradle plugin hand over one execution or task. */
  public static final Option<Path> BUILD_FACTS =
      option(PROJECT, "--build-facts FILE", PATH, NO_KEY).hidden();

  public static final Option<Boolean> NO_BUILD =
      option(PROJECT, "--no-build", FLAG, RECORDED).help("Use what is compiled.");
  public static final Option<String> SUITE =
      option(PROJECT, "--suite NAME", TEXT, RECORDED, NO_KEY)
          .help("Run a bundled suite instead of a build: tuning or transport.");
  public static final Option<Path> GTEST =
      option(PROJECT, "--gtest BINARY", PATH, RECORDED, REPEATS, NO_KEY)
          .help("Run this GoogleTest binary's cases instead of a build, each in its own process.");
  public static final Option<Path> CASES =
      option(PROJECT, "--cases FILE", PATH, RECORDED, NO_KEY).hidden();
  public static final Option<Path> CONFIG_FILE =
      option(PROJECT, "--config-file FILE", PATH, RECORDED, NO_KEY)
          .help("Default: isorun.toml in the project, if it is there.");
  public static final Option<Path> STATE_DIR =
      option(PROJECT, "--state-dir DIR", PATH)
          .help("For results, logs and caches. Default: .isorun in the project.");

  public static final Option<Integer> RANKS =
      option(CLUSTER, "--ranks N", number(1, RankNeeds.MOST_RANKS), RECORDED)
          .help(
              "For tests that leave their number of ranks open (default: their least), and for"
                  + " --gtest.");
  public static final Option<String> GPUS =
      option(CLUSTER, "--gpus 0,1", TEXT, RECORDED)
          .help("The GPUs to share out. Default: all that the shell allows.");
  public static final Option<GpuVisibility> GPU_VISIBILITY =
      option(CLUSTER, "--gpu-visibility WHICH", oneOf(GpuVisibility.values()), RECORDED, PER_TEST)
          .help(
              "What a rank sees: its own GPUs, or shared: all of the test's on its node. Default: own,"
                  + " but shared for GoogleTest and the transport suite.");
  public static final Option<String> RESOURCES =
      option(CLUSTER, "--resources NAME=N", TEXT.as(Syntax.COUNT), RECORDED, REPEATS)
          .help("How much there is of a counted resource. Default: 1.");
  public static final Option<String> LAUNCHER =
      option(CLUSTER, "--launcher NAME", TEXT, RECORDED)
          .help("What starts ranks: local (the default), mpi or slurm.");
  public static final Option<String> LAUNCHER_ARG =
      option(CLUSTER, "--launcher-arg ARG", TEXT, RECORDED, REPEATS)
          .help("One argument for mpirun or srun.");
  public static final Option<String> MPIRUN =
      option(CLUSTER, "--mpirun COMMAND", TEXT, RECORDED)
          .help("Default: mpirun or mpiexec on the PATH.");
  public static final Option<String> HOSTS =
      option(CLUSTER, "--hosts A,B", TEXT, RECORDED).help("The hosts for mpirun.");
  public static final Option<Path> HOSTFILE =
      option(CLUSTER, "--hostfile FILE", PATH, RECORDED).help("The same, in mpirun's own format.");
  public static final Option<Boolean> JSIG =
      option(CLUSTER, "--jsig", FLAG, RECORDED, PER_TEST)
          .help("Preload libjsig, so that native libraries cannot take the JVM's signals.");

  public final Group group;

  /** Its spellings on the command line; the long one is last. */
  public final List<String> names;

  /** What help calls its value. */
  public final String label;

  public final ValueType<T> type;

  /** Empty for an option that help leaves out. */
  public final String help;

  private final Set<Trait> traits;

  /** An entry of the table that still lacks its help. */
  private record Draft<T>(Group group, String usage, ValueType<T> type, Set<Trait> traits) {
    Option<T> help(String help) {
      return new Option<>(this, help);
    }

    Option<T> hidden() {
      return help("");
    }
  }

  /**
   * {@code usage} has the spellings, and then the label unless it is a flag: {@code -j --jobs N}.
   */
  private static <T> Draft<T> option(
      Group group, String usage, ValueType<T> type, Trait... traits) {
    return new Draft<>(group, usage, type, Set.of(traits));
  }

  private Option(Draft<T> draft, String help) {
    List<String> words = List.of(draft.usage().split(" "));
    this.group = draft.group();
    this.names = words.stream().takeWhile(word -> word.startsWith("-")).toList();
    this.label = String.join(" ", words.subList(names.size(), words.size()));
    this.type = draft.type();
    this.help = help;
    this.traits = draft.traits();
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
