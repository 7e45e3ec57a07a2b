package dev.isorun.internal.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.EnvAssignments;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.repro.RecordedSetup;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.support.Log;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * The part of a command line that says what the project is and how its forks are set up. Results
 * keep it, so that another command, on this machine or another, can set them up alike.
 */
final class RecordedArgs {
  private static final String ENV = "--env=";
  private static final String MATRIX = "--matrix=";
  private static final String JVM_ARG = "--jvm-arg=";
  private static final String BUILD_ARG = "--build-arg=";

  private RecordedArgs() {}

  /** The project's directory, then one {@code --name=value} each, with secrets masked. */
  static List<String> of(CommandSpec command, Path root) {
    List<String> args = new ArrayList<>(List.of(root.toString()));
    CommandSpec planOptions = requireNonNull(command.mixins().get("planOptions"));
    for (String mixin : List.of("project", "settings", "pool")) {
      for (OptionSpec option : requireNonNull(planOptions.mixins().get(mixin)).options()) {
        option.originalStringValues().forEach(value -> args.add(record(option, value)));
      }
    }
    return args;
  }

  private static String record(OptionSpec option, String value) {
    String name = option.longestName();
    if (option.arity().max() == 0) {
      return name;
    }
    if (option.auxiliaryTypes()[0] == Path.class) {
      return name + "=" + Path.of(value).toAbsolutePath().normalize();
    }
    return switch (name) {
      case "-D" -> JVM_ARG + Secrets.maskArgs(List.of(name + value)).get(0);
      case "--jvm-arg", "--build-arg" -> name + "=" + Secrets.maskArgs(List.of(value)).get(0);
      case "--env" -> {
        Map.Entry<String, String> variable = EnvAssignments.parse(value);
        String key = variable.getKey();
        yield ENV + key + "=" + Secrets.maskEnv(Map.of(key, variable.getValue())).get(key);
      }
      case "--matrix" -> {
        String axis = value.split("=", 2)[0];
        yield MATRIX + (Secrets.isSecret(axis) ? axis + "=" + Secrets.MASK : value);
      }
      case "--class-path" ->
          PlainClassPath.entries(value).stream()
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator, name + "=", ""));
      default -> name + "=" + value;
    };
  }

  /** The project's directory here: the one named, else the recorded one, else the current one. */
  static Path root(List<String> recorded, @Nullable Path named) {
    if (named == null && !recorded.isEmpty() && new File(recorded.get(0)).isDirectory()) {
      return Path.of(recorded.get(0));
    }
    return requireNonNullElse(named, Path.of("")).toAbsolutePath().normalize();
  }

  /** The recorded options for a project in {@code root}, with secrets from this environment. */
  static List<String> replay(List<String> recorded, Path root, Log log) {
    List<String> args = new ArrayList<>();
    for (String arg : recorded.subList(Math.min(1, recorded.size()), recorded.size())) {
      String moved = arg.replace(recorded.get(0) + File.separator, root + File.separator);
      if (moved.startsWith("--java=") && !new File(moved.substring("--java=".length())).exists()) {
        log.warn("the recorded " + moved + " is not on this machine, and is left out");
      } else {
        unmask(moved, log).ifPresent(args::add);
      }
    }
    return args;
  }

  /** The running command again, with these options before its own, which therefore win. */
  static <T> T reparse(CommandSpec command, List<String> earlier) {
    List<String> given = command.root().commandLine().getParseResult().originalArgs();
    List<String> args = new ArrayList<>(given);
    args.addAll(1, earlier);
    try {
      return Main.parser(command.name())
          .parseArgs(args.toArray(String[]::new))
          .asCommandLineList()
          .get(1)
          .getCommand();
    } catch (ParameterException e) {
      throw new UsageException(
          "the results record an option that is wrong here: " + e.getMessage());
    }
  }

  private static Optional<String> unmask(String arg, Log log) {
    String prefix =
        Stream.of(ENV, MATRIX, JVM_ARG + "-D", BUILD_ARG + "-D")
            .filter(arg::startsWith)
            .findFirst()
            .orElse(null);
    if (prefix == null || !arg.contains(Secrets.MASK)) {
      return Optional.of(arg);
    }
    String name = arg.substring(prefix.length()).split("=", 2)[0];
    String variable = !prefix.endsWith("-D") ? name : RecordedSetup.variableFor(name);
    String value = System.getenv(variable);
    if (value == null) {
      log.warn(
          "the value of " + name + " was masked in the results: set " + variable + " to give it");
    }
    return Optional.ofNullable(value).map(secret -> prefix + name + "=" + secret);
  }
}
