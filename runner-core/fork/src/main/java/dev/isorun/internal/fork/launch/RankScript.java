package dev.isorun.internal.fork.launch;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.os.OutputTargets;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.worker.protocol.Protocol;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shell scripts that a launcher runs in place of a rank. They talk to the parent through files,
 * so that environment, output and exit codes do not depend on the launcher, and they keep the
 * descriptors and variables by which a rank finds its MPI.
 */
final class RankScript {
  static final String NO_SHARED_FILES = "isorun: cannot see";

  /** Takes the directory, then the variable that holds the rank. */
  static final String ENTRY =
      "test -r \"$1/rank.sh\" || { echo \""
          + NO_SHARED_FILES
          + " $1 on $(uname -n)\" >&2; exit 97; }; . \"$1/rank.sh\"";

  /** What launchers and schedulers set for each process, and what ties it to this run. */
  private static final List<String> LAUNCHERS =
      List.of(
          "OMPI_",
          "OPAL_",
          "ORTE_",
          "PRTE_",
          "PMI",
          "MPI",
          "HYDRA_",
          "I_MPI_",
          "SLURM",
          "ISORUN_FORK_ID",
          "CUDA_VISIBLE_DEVICES",
          "HIP_VISIBLE_DEVICES",
          "ROCR_VISIBLE_DEVICES");

  private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");
  private static final Set<String> OF_THE_HOST =
      Set.of("HOSTNAME", "TMPDIR", "PWD", "OLDPWD", "SHLVL", "_");

  private RankScript() {}

  /** Puts the script that {@link #ENTRY} runs into this directory. */
  static void install(Path directory) throws IOException {
    try (InputStream script = RankScript.class.getResourceAsStream("rank.sh")) {
      Files.copy(script, directory.resolve("rank.sh"));
    }
  }

  /**
   * The script that runs one rank.
   *
   * @param remote whether it is on another host
   * @param pipes null to have it make its own
   * @param temporaryRoot the run's, in which that of the rank is
   */
  static String rank(
      List<String> command,
      Environment environment,
      ForkFiles files,
      boolean remote,
      @Nullable OutputTargets pipes,
      Path temporaryRoot) {
    StringBuilder script =
        new StringBuilder(
            "make_tmp " + quote(files.temporary()) + " " + quote(temporaryRoot) + "\n");
    OutputTargets targets =
        pipes != null
            ? pipes
            : new OutputTargets(
                relay(script, files, files.stdout()), relay(script, files, files.stderr()));
    script.append(
        noting(targets.stdout(), temporaryRoot) + noting(targets.stderr(), temporaryRoot));
    script.append(
        "(\nexec </dev/null >>"
            + quote(targets.stdout())
            + " 2>>"
            + quote(targets.stderr())
            + "\n");
    for (Path file : namedFiles(command)) {
      script.append(
          "test -e %1$s || { echo \"%2$s\" %1$s \"on $(uname -n), which has to share it\" >&2; exit 97; }\n"
              .formatted(quote(file), NO_SHARED_FILES));
    }
    script.append("cd " + quote(environment.directory()) + " || exit 97\nunset OLDPWD\n");
    script.append(
        "set -- "
            + command.stream()
                .map(word -> quote(word, "the argument " + word))
                .collect(Collectors.joining(" "))
            + "\n");
    Map<String, @Nullable String> variables = new TreeMap<>();
    if (environment.clear()) {
      script.append(
          "for isorun_name in $(awk 'BEGIN { for (name in ENVIRON) if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/) print name }'); do\n");
      script.append(
          "  case $isorun_name in "
              + String.join("*|", LAUNCHERS)
              + "*) ;; *) unset \"$isorun_name\" ;; esac\ndone\n");
    } else if (remote) {
      // The launcher may not have passed this JVM's variables on to another host.
      System.getenv()
          .forEach(
              (name, value) -> {
                if (SHELL_NAME.matcher(name).matches()
                    && !OF_THE_HOST.contains(name)
                    && LAUNCHERS.stream().noneMatch(name::startsWith)
                    && NativeText.CHARSET.newEncoder().canEncode(value)) {
                  variables.put(name, value);
                }
              });
    }
    script.append("export \"ISORUN_RANK_ID=$isorun_own.\"\n");
    variables.putAll(environment.variables());
    variables.forEach((name, value) -> script.append(setting(name, value)));
    script.append(
        "{ read -r isorun_pid _ </proc/self/stat && echo $isorun_pid >\"$isorun_own.pid\"; } 2>/dev/null\n");
    if (!remote && files.recording() != null) {
      script.append(files.recording().preloadingScript());
    }
    script.append("exec \"$@\"\n)\n");
    return script.append(files.endsWithOutput() ? "await_output $?\n" : "").toString();
  }

  /** Has the script make a pipe to this log, beside the rank's temporary directory. */
  private static Path relay(StringBuilder script, ForkFiles files, Path log) {
    Path pipe = Path.of(files.temporary() + Protocol.PIPE_TO + log.getFileName());
    script.append("relay " + quote(pipe) + " " + quote(log) + "\n");
    return pipe;
  }

  /**
   * Has the script know a process by its output. The run's directory makes a pipe's name unique.
   */
  private static String noting(Path target, Path temporaryRoot) {
    return target.startsWith(temporaryRoot)
        ? "note_pipe "
            + quote(temporaryRoot.getFileName().resolve(temporaryRoot.relativize(target)))
            + "\n"
        : "";
  }

  /** By the shell where it can, which keeps the value off any command line. */
  private static String setting(String name, @Nullable String value) {
    String word = quote(value == null ? name : name + "=" + value, "the variable " + name);
    if (SHELL_NAME.matcher(name).matches()) {
      return (value == null ? "unset " : "export ") + word + "\n";
    }
    return "set -- /usr/bin/env " + (value == null ? "-u " : "") + word + " \"$@\"\n";
  }

  /** The program and the class path, as far as they exist here. */
  private static List<Path> namedFiles(List<String> command) {
    int option = command.indexOf("-cp");
    Stream<String> classPath =
        option < 0 || option + 1 == command.size()
            ? Stream.empty()
            : Arrays.stream(command.get(option + 1).split(":"));
    return Stream.concat(Stream.of(command.get(0)), classPath)
        .map(File::new)
        .filter(file -> file.isAbsolute() && file.exists())
        .map(File::toPath)
        .toList();
  }

  private static String quote(Path path) {
    return quote(path.toString(), "the path " + path);
  }

  private static String quote(String text, String what) {
    return ShellWords.quote(NativeText.check(text, what));
  }
}
