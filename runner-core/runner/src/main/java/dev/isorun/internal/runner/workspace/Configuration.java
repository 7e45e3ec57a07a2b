package dev.isorun.internal.runner.workspace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.clone.Start;
import dev.isorun.internal.fork.launch.LaunchChoice;
import dev.isorun.internal.fork.launch.ResourcePool;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Program;
import dev.isorun.internal.runner.config.Selection;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.plan.PlanRequest;
import dev.isorun.internal.runner.session.StateDirectory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one command is asked to do in a project: its own options, and those of isorun.toml. Each
 * command reads the file anew.
 *
 * @param given the command's options alone
 * @param options the same, with the file's for those that it leaves out
 */
public record Configuration(Path root, Options given, ConfigFile file, Options options) {
  public static final String FILE_NAME = "isorun.toml";

  /** A null {@code path} is the working directory. */
  public static Configuration read(@Nullable Path path, Options given) {
    Path root = root(path);
    if (given.isSet(Option.NO_FAST_START) && given.find(Option.START) == Start.CLONE) {
      throw new UsageException(
          "--no-fast-start means --start fresh: leave out one of it and --start clone");
    }
    Path named = given.find(Option.CONFIG_FILE);
    Path usual = root.resolve(FILE_NAME);
    ConfigFile file =
        named == null && (new ProjectSource(root, given).isBundled() || !Files.exists(usual))
            ? ConfigFile.EMPTY
            : ConfigFile.read(requireNonNullElse(named, usual));
    return new Configuration(root, given, file, file.options().overriddenBy(given));
  }

  /** A build file stands for its directory. */
  public static Path root(@Nullable Path path) {
    Path root = requireNonNullElse(path, Path.of("")).toAbsolutePath().normalize();
    if (Files.isRegularFile(root) && root.toString().matches(".*(pom\\.xml|\\.gradle(\\.kts)?)")) {
      return requireNonNull(root.getParent());
    }
    NativeText.check(root.toString(), "the path " + root);
    if (!Files.isDirectory(root)) {
      throw new UsageException(
          root
              + " is not a directory: name a project or a CMake build, or select tests with --test");
    }
    return root;
  }

  /** Where the project's results and caches are. */
  public StateDirectory state() {
    return StateDirectory.of(root, options);
  }

  ProjectSource source() {
    return new ProjectSource(root, options);
  }

  PlanRequest planRequest(RunEnvironment environment) {
    Settings defaults = Settings.NONE.with(Option.JSIG, source().isNativeSuite() ? true : null);
    // The build's reruns would hide the rate of failures.
    defaults = defaults.with(Option.RETRIES, options.get(Option.REPEAT, 1) > 1 ? 0 : null);
    Matrix matrix =
        file.matrix().withPairwise(options.get(Option.PAIRWISE, file.matrix().pairwise()));
    Path cases = options.find(Option.CASES);
    Integer ranks = options.find(Option.RANKS);
    List<GoogleTestEntry> binaries =
        GoogleTestEntry.ofFiles(
            given.all(Option.GTEST),
            root,
            Settings.NONE.withNeeds(
                ranks == null ? Needs.NONE : Needs.of(RankNeeds.exactly(ranks))));
    List<Program> programs = binaries.isEmpty() ? file.programs() : List.of();
    return new PlanRequest(
        defaults.then(Settings.of(file.options())).then(Settings.of(given)),
        Selection.of(file.options()).then(Selection.of(given)),
        file.overrides(),
        file.configs(),
        given.all(Option.CONFIG),
        cases == null ? programs : environment.tuningCases().apply(cases),
        binaries.isEmpty() ? file.googleTests() : binaries,
        matrix.then(
            Stream.concat(
                    given.all(Option.MATRIX).stream(), given.all(Option.MATRIX_PROPERTY).stream())
                .reduce(Matrix.NONE, Matrix::then)));
  }

  ResourcePool pool() {
    String hosts = options.find(Option.HOSTS);
    // Asking for local by name sets aside the hosts of a config file or of a recorded run.
    LaunchChoice choice =
        "local".equals(options.find(Option.LAUNCHER))
            ? LaunchChoice.LOCAL
            : new LaunchChoice(
                options.get(Option.LAUNCHER, "local"),
                options.all(Option.LAUNCHER_ARG),
                hosts == null ? List.of() : List.of(hosts.split(",")),
                options.find(Option.HOSTFILE),
                options.find(Option.MPIRUN));
    List<String> resources =
        options.all(Option.RESOURCES).stream()
            .flatMap(list -> Arrays.stream(list.split(",")))
            .toList();
    ResourcePool pool =
        new ResourcePool(choice, options.find(Option.RANKS), options.find(Option.GPUS), resources);
    if (source().isNativeSuite()) {
      pool.useSuiteDefaults();
    }
    return pool;
  }
}
