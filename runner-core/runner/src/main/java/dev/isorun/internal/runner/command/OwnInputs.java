package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.config.ConfigFile;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Rule;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.runner.workspace.Configuration;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A key for the files that isorun's options and config file bring into a run, and that a build
 * therefore knows nothing of. It holds no path, so that it is the same in every checkout.
 */
final class OwnInputs {
  private final Digest digest = new Digest();
  private final Path workingDirectory;

  private OwnInputs(Path workingDirectory) {
    this.workingDirectory = workingDirectory;
  }

  /** {@code workingDirectory} is the tests', from which wrappers and JVM arguments name files. */
  static String key(Path root, Options given, Path workingDirectory) {
    OwnInputs inputs = new OwnInputs(workingDirectory);
    ConfigFile file = Configuration.read(root, given).file();
    Options options = file.options().plus(given);
    inputs.addFile(given.get(Option.CONFIG_FILE, root.resolve(Configuration.FILE_NAME)));
    options.all(Option.DURATIONS).forEach(inputs::addFile);
    options.all(Option.HOSTFILE).forEach(inputs::addFile);
    inputs.addCommand(options.all(Option.MPIRUN));
    inputs.addNamedIn(options.all(Option.LAUNCHER_ARG));
    inputs.add(Settings.of(options));
    Stream.concat(file.overrides().stream(), file.configs().stream())
        .map(Rule::settings)
        .forEach(inputs::add);
    return inputs.digest.hex();
  }

  private void add(Settings settings) {
    // These include what env files set.
    new TreeMap<>(settings.env()).forEach((name, value) -> digest.add(name).add("" + value));
    addCommand(settings.get(Option.WRAPPER, List.of()));
    addNamedIn(settings.jvmArgs());
    Jdk jdk = settings.find(Option.JAVA);
    if (jdk != null) {
      addFile(jdk.home().resolve("release"));
    }
  }

  private void addCommand(List<String> words) {
    words.stream().findFirst().flatMap(ExternalCommand::find).ifPresent(this::addFile);
    addNamedIn(words);
  }

  /** Any part of an argument may be a file, as in {@code -javaagent:a.jar=b.xml} or {@code @c}. */
  private void addNamedIn(List<String> arguments) {
    for (String argument : arguments) {
      for (String part : argument.split("[=,;@]|(?<!\\b[A-Z]):")) {
        File named = new File(part);
        File file = named.isAbsolute() ? named : new File(workingDirectory.toFile(), part);
        if (file.isFile()) {
          addFile(file.toPath());
        }
      }
    }
  }

  private void addFile(Path file) {
    try {
      digest.addContent(file);
    } catch (IOException e) {
      throw IoErrors.cannot("read " + file, e);
    }
  }
}
