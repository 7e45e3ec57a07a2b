package dev.isorun.internal.runner.doctor;

import dev.isorun.internal.fork.base.ExternalCommand;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.ShellWords;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a program on the PATH, and asks it for its version.
 *
 * @param programs its names, in the order tried
 * @param version matches the part of its {@code --version} to show; null if it is not to be run
 */
record ProgramCheck(String name, List<String> programs, @Nullable Pattern version, String fix) {
  static final List<ProgramCheck> BUILD_TOOLS =
      List.of(
          new ProgramCheck(
              "Maven",
              List.of("mvn", "mvn.cmd"),
              Pattern.compile("Apache Maven [\\w.-]+"),
              "Only Maven projects without mvnw need it: see https://maven.apache.org/install.html"),
          new ProgramCheck(
              "Gradle",
              List.of("gradle", "gradle.bat"),
              Pattern.compile("(?m)^Gradle \\d\\S*"),
              "Only Gradle projects without gradlew need it: see https://gradle.org/install"));

  static final ProgramCheck MPI =
      new ProgramCheck(
          "mpi",
          List.of("mpirun", "mpiexec"),
          Pattern.compile("(?<=\\()Open ?(MPI|RTE)\\) \\S+|HYDRA[^:]*:\\s+Version:\\s+\\S+"),
          "--launcher mpi needs it: apt-get install openmpi-bin (or mpich)");

  static final ProgramCheck SLURM =
      new ProgramCheck(
          "slurm",
          List.of("srun"),
          // Without a slurm.conf, even srun --version asks DNS for a controller.
          null,
          "--launcher slurm needs it: run on a cluster's login node, or apt-get install slurm-client");

  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final int SHOWN_LINES = 3;

  Check run() {
    Optional<Path> found =
        programs.stream().flatMap(program -> ExternalCommand.find(program).stream()).findFirst();
    if (found.isEmpty()) {
      return Check.of(Check.State.MISSING, name, programs.get(0) + " is not on the PATH\n" + fix);
    }
    if (version == null) {
      return Check.found(name, found.get().toString());
    }
    List<String> command = List.of(found.get().toString(), "--version");
    ExternalCommand.Result result;
    try {
      // Not here, where Gradle would leave a .gradle directory.
      result =
          ExternalCommand.run(
              command, Path.of(System.getProperty("java.io.tmpdir")), Map.of(), LIMIT);
    } catch (SetupException e) {
      return Check.of(Check.State.PROBLEM, name, String.valueOf(e.getMessage()));
    }
    if (result.exitCode() != 0) {
      return new Check(
          Check.State.PROBLEM,
          name,
          ShellWords.join(command) + " ended with exit code " + result.exitCode(),
          result.output().strip().lines().limit(SHOWN_LINES).toList());
    }
    Matcher said = version.matcher(result.output());
    return Check.found(name, (said.find() ? tidy(said.group()) + ", " : "") + found.get());
  }

  private static String tidy(String version) {
    return version.replace(")", "").replaceFirst("(?s)HYDRA.*\\s", "Hydra ");
  }
}
