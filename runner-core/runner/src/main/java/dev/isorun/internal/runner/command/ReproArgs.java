package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.repro.RecordedArgs;
import dev.isorun.internal.runner.repro.RecordedRun;
import dev.isorun.internal.runner.results.ResultsFile;
import dev.isorun.internal.runner.results.StoredResults;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.Digest;
import dev.isorun.internal.runner.workspace.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The arguments that end a printed {@code isorun repro} command, so that it works from here. */
final class ReproArgs {
  /** Options that make no difference to a single fork's tests. */
  private static final Pattern INDIFFERENT =
      Pattern.compile("--(isolation|retries)=.*|--no-fast-start");

  private ReproArgs() {}

  /** Those that find the last results in this state directory. */
  static List<String> forLastResults(StateDirectory state) {
    return state.path().equals(here().resolve(StateDirectory.DEFAULT_NAME))
        ? List.of()
        : List.of("--state-dir", shown(state.path()));
  }

  /**
   * Those that set tests up as this command does: the project's path, if that is enough. Otherwise
   * the options, which can be a whole class path and hold secrets, are kept in a results file that
   * has no tests.
   */
  static List<String> forSameSetup(Run run) {
    StateDirectory state = run.session.state();
    List<String> recorded = RecordedArgs.of(run.root, run.given).args();
    List<String> args = new ArrayList<>();
    if (essential(recorded).size() == 1 && lastRunAgrees(state, recorded)) {
      if (!run.root.equals(here())) {
        args.add(shown(run.root));
      }
    } else {
      Path file =
          state.path().resolve("setups").resolve(new Digest().addAll(recorded).hex() + ".json");
      RecordedRun.writeSetup(recorded, file);
      args.addAll(List.of("--results", shown(file)));
    }
    if (run.options.has(Option.STATE_DIR)) {
      args.addAll(List.of("--state-dir", shown(state.path())));
    }
    return args;
  }

  private static boolean lastRunAgrees(StateDirectory state, List<String> recorded) {
    Path last = state.findLastResults().orElse(null);
    if (last == null) {
      return true;
    }
    try (StoredResults results = ResultsFile.open(last)) {
      return essential(results.run().projectArgs()).equals(essential(recorded));
    } catch (UsageException unreadable) {
      return false;
    }
  }

  private static List<String> essential(List<String> recorded) {
    return recorded.stream().filter(INDIFFERENT.asMatchPredicate().negate()).toList();
  }

  private static Path here() {
    return Path.of("").toAbsolutePath();
  }

  private static String shown(Path path) {
    String relative = path.startsWith(here()) ? here().relativize(path).toString() : "";
    return relative.isEmpty() || relative.startsWith("-") ? path.toString() : relative;
  }
}
