package dev.isorun.internal.runner.repro;

import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.project.tool.BuildFacts;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.session.StateDirectory;
import dev.isorun.internal.runner.support.IoErrors;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The properties on the command line of a build that has isorun inside it. Any of them may be a
 * secret, so results show only their names. A private file keeps the values of the last such build,
 * for {@code rerun} and {@code repro} in the same place.
 */
public final class BuildValues {
  private static final Pattern PROPERTY =
      Pattern.compile("(--build-arg=-[DP]([^=]+)=)(.*)", Pattern.DOTALL);

  /** Those that select tests, which the results show in any case. */
  private static final Set<String> OPEN = Set.of("test", "it.test", "groups", "excludedGroups");

  private final Path file;

  public BuildValues(StateDirectory state) {
    this.file = state.internal("builds").resolve("values");
  }

  /** What is secret by its name or form is masked already, and so is kept nowhere. */
  public void keep(Path root, Options options) {
    Message values = BuildFacts.section();
    for (String arg : RecordedArgs.of(root, options).args()) {
      Matcher parts = PROPERTY.matcher(arg);
      if (parts.matches()
          && !OPEN.contains(parts.group(2))
          && !parts.group(3).matches("true|false|")
          && !arg.contains(Secrets.MASK)) {
        values.withPair("value", parts.group(1) + Secrets.MASK, arg);
      }
    }
    try {
      BuildFacts.of(values).store(file);
    } catch (IOException e) {
      throw IoErrors.cannot("write " + file, e);
    }
  }

  public RecordedArgs hiddenIn(RecordedArgs recorded) {
    Map<String, String> masked = new HashMap<>();
    kept().forEach((hidden, whole) -> masked.put(whole, hidden));
    return replaced(recorded, masked);
  }

  /** Results from another place were not made with these values. */
  public RecordedArgs revealedIn(RecordedArgs recorded, Path root) {
    return recorded.args().indexOf(root.toString()) == 0 ? replaced(recorded, kept()) : recorded;
  }

  private static RecordedArgs replaced(RecordedArgs recorded, Map<String, String> replacements) {
    return new RecordedArgs(
        recorded.args().stream().map(arg -> replacements.getOrDefault(arg, arg)).toList());
  }

  private Map<String, String> kept() {
    return BuildFacts.recall(file).pairs("value");
  }
}
