package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.runner.config.EnvAssignments;
import dev.isorun.internal.runner.config.EnvFile;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How the tests' forks are set up. */
final class SettingsOptions {
  @Option(
      names = "--isolation",
      paramLabel = "MODE",
      description = "A JVM per method (the default), invocation or class, or none: one per module.")
  @Nullable Isolation isolation;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Per test: 500ms, 90, 2m, PT1M. Default: the build's, else 10m.")
  @Nullable Duration timeout;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description = "Retry a failed test, each time in a new JVM.")
  @Nullable Integer retries;

  @Option(
      names = {"-e", "--env"},
      paramLabel = "K=V",
      description = "Set a variable.")
  List<String> env = new ArrayList<>();

  @Option(
      names = "--env-file",
      paramLabel = "FILE",
      description = "Set the variables of a dotenv file.")
  List<Path> envFiles = new ArrayList<>();

  @Option(names = "--unset-env", paramLabel = "K", description = "Remove a variable.")
  List<String> unsetEnv = new ArrayList<>();

  @Option(names = "--clear-env", description = "Inherit no variable.")
  boolean clearEnv;

  @Option(
      names = "--matrix",
      paramLabel = "K=a,b",
      description = "Run once per value; <unset> is one. Several axes multiply.")
  List<String> matrix = new ArrayList<>();

  @Option(names = "--pairwise", description = "Only enough cells to cover every pair of values.")
  boolean pairwise;

  @Option(names = "--java", paramLabel = "HOME", description = "The forks' JDK.")
  @Nullable Path java;

  @Option(names = "--jvm-arg", paramLabel = "ARG", description = "One argument for the forks' JVM.")
  List<String> jvmArgs = new ArrayList<>();

  @Option(names = "-D", paramLabel = "k=v", description = "A system property.")
  List<String> properties = new ArrayList<>();

  @Option(
      names = "--wrapper",
      paramLabel = "CMD",
      description = "A command to put in front of java.")
  @Nullable String wrapper;

  @Option(
      names = "--jsig",
      description = "Preload libjsig, so that native libraries cannot take the JVM's signals.")
  boolean jsig;

  Settings settings() {
    Map<String, @Nullable String> variables = new TreeMap<>();
    envFiles.forEach(file -> variables.putAll(EnvFile.read(file)));
    unsetEnv.forEach(name -> variables.put(EnvAssignments.checkName(name), null));
    env.stream().map(EnvAssignments::parse).forEach(e -> variables.put(e.getKey(), e.getValue()));
    return new Settings(
        variables,
        clearEnv ? Boolean.TRUE : null,
        Stream.concat(jvmArgs.stream(), properties.stream().map("-D"::concat)).toList(),
        timeout,
        isolation,
        retries == null ? null : Numbers.within("--retries", retries, 0, 1000),
        java == null ? null : Jdk.at(java),
        wrapper == null ? null : ShellWords.split(wrapper),
        jsig ? Boolean.TRUE : null);
  }

  Matrix matrixOver(Matrix fromFile) {
    Matrix joined = fromFile.then(Matrix.parse(matrix));
    return pairwise ? joined.withPairwise(true) : joined;
  }
}
