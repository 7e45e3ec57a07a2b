package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.OptionKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Reads isorun.toml, and gives each option that the command line left out the file's value. */
final class FileOptions {
  private static final String DEFAULT_NAME = "isorun.toml";

  private FileOptions() {}

  /** The options that a file can hold beside settings and selectors. */
  private static Map<String, OptionKind> kinds() {
    Map<String, OptionKind> kinds = new HashMap<>();
    BiConsumer<OptionKind, String> add =
        (kind, keys) -> Arrays.stream(keys.split(" ")).forEach(key -> kinds.put(key, kind));
    add.accept(OptionKind.FLAG, "fail-fast fail-on-skip fail-on-flaky no-build no-fast-start");
    add.accept(OptionKind.FLAG, "verbose quiet");
    add.accept(OptionKind.VALUE, "jobs max-failures max-time repeat shard color");
    add.accept(
        OptionKind.PATH, "json junit-xml reports-dir html markdown events durations state-dir");
    add.accept(OptionKind.VALUE, "launcher mpirun hosts ranks gpus");
    add.accept(OptionKind.PATH, "hostfile");
    add.accept(OptionKind.LIST, "build-arg launcher-arg resources");
    add.accept(OptionKind.PATH_LIST, "class-path scan");
    return kinds;
  }

  static ConfigFile read(CommandSpec command, Path root, @Nullable Path named) {
    Path file = named != null ? named : root.resolve(DEFAULT_NAME);
    if (named == null && !Files.exists(file)) {
      return ConfigFile.EMPTY;
    }
    ConfigFile config = ConfigFile.read(file, kinds());
    config
        .options()
        .forEach(
            (key, values) -> {
              OptionSpec option = command.findOption("--" + key);
              if (option != null && option.originalStringValues().isEmpty()) {
                apply(option, values, config.location(key));
              }
            });
    return config;
  }

  private static void apply(OptionSpec option, List<String> values, String location) {
    // The copy sets the same field.
    CommandSpec alone = CommandSpec.create().addOption(OptionSpec.builder(option).build());
    try {
      Main.configure(new CommandLine(alone))
          .parseArgs(
              values.stream().map(v -> option.longestName() + "=" + v).toArray(String[]::new));
    } catch (ParameterException e) {
      throw new UsageException(location + ": " + e.getMessage());
    }
  }
}
