package dev.isorun.internal.fork.ranks;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.launch.Launcher;
import dev.isorun.internal.fork.process.Fork;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.Peers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A host as one process of an allocation sees it: what it starts goes to that place. */
final class RankHost extends ForkHost {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\{isorun\\.rank(?:\\+(\\d{1,9}))?}");

  private final ForkHost whole;
  private final Launcher.Allocation allocation;
  private final int index;
  private final Map<String, @Nullable String> variables;
  private final Peers peers;
  private final BooleanSupplier released;

  /**
   * @param variables laid over those of what is started
   * @param released whether it has to be ended because another rank went
   */
  RankHost(
      ForkHost whole,
      Launcher.Allocation allocation,
      int index,
      Map<String, @Nullable String> variables,
      Peers peers,
      BooleanSupplier released) {
    super(whole);
    this.whole = whole;
    this.allocation = allocation;
    this.index = index;
    this.variables = variables;
    this.peers = peers;
    this.released = released;
  }

  @Override
  public Fork start(List<String> command, Environment environment, ForkFiles files)
      throws IOException {
    Map<String, @Nullable String> all = new TreeMap<>(environment.variables());
    all.putAll(variables);
    all.replaceAll((name, value) -> value == null ? null : fill(value));
    return allocation.start(
        index,
        this,
        command.stream().map(this::fill).toList(),
        new Environment(environment.directory(), all, environment.clear()),
        files);
  }

  private String fill(String text) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found ->
                Integer.toString(
                    index + (found.group(1) == null ? 0 : Integer.parseInt(found.group(1)))));
  }

  @Override
  public boolean isStopping() {
    return whole.isStopping();
  }

  @Override
  public boolean isCancelled() {
    return whole.isCancelled() || released.getAsBoolean();
  }

  @Override
  public boolean isRemote() {
    return allocation.isRemote();
  }

  @Override
  protected Peers peers() {
    return peers;
  }
}
