package dev.isorun.internal.runner.discovery;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A command that starts with {@code mpirun} or one of its kin.
 *
 * @param ranks how many it starts, as far as it says
 * @param program the ranks' own command; empty unless the launcher is told nothing that isorun's
 *     own use of it would lose
 */
public record MpirunLine(String launcher, int ranks, List<String> program) {
  private static final Pattern LAUNCHER =
      Pattern.compile("(?:.*[/\\\\])?(?:(mpirun|mpiexec)(?:[.-][\\w.-]+)?|orterun|prterun|srun)");
  private static final Pattern COUNT =
      Pattern.compile("(?:--?np?|--ntasks)[= ]?(\\d{1,6})(?: .*)?", Pattern.DOTALL);
  private static final Set<String> IMPLIED =
      Set.of("--oversubscribe", "-oversubscribe", "--allow-run-as-root");

  /** The launcher may follow a wrapper such as {@code cmake -E env}. */
  public static Optional<MpirunLine> in(List<String> command) {
    for (int at = 0; at < command.size(); at++) {
      Matcher launcher = LAUNCHER.matcher(command.get(at));
      if (launcher.matches()) {
        List<String> args = command.subList(at + 1, command.size());
        boolean simple = at == 0 && launcher.group(1) != null && !args.contains(":");
        return Optional.of(
            new MpirunLine(command.get(at), ranksIn(args), simple ? programIn(args) : List.of()));
      }
    }
    return Optional.empty();
  }

  /** A colon starts a further program. In each, any later count is the program's own argument. */
  private static int ranksIn(List<String> args) {
    int ranks = 0;
    boolean counted = false;
    for (int i = 0; i < args.size(); i++) {
      Matcher count =
          COUNT.matcher(String.join(" ", args.subList(i, Math.min(i + 2, args.size()))));
      if (!counted && count.matches()) {
        ranks += Integer.parseInt(count.group(1));
        counted = true;
      }
      counted &= !args.get(i).equals(":");
    }
    return Math.max(1, ranks);
  }

  private static List<String> programIn(List<String> args) {
    boolean counted = false;
    int at = 0;
    while (at < args.size() && args.get(at).startsWith("-")) {
      if (args.get(at).matches("--?np?")
          && at + 1 < args.size()
          && args.get(at + 1).matches("[1-9]\\d{0,2}")) {
        counted = true;
        at += 2;
      } else if (IMPLIED.contains(args.get(at))) {
        at++;
      } else {
        return List.of();
      }
    }
    return counted ? args.subList(at, args.size()) : List.of();
  }
}
