package dev.isorun.internal.runner.select;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.worker.protocol.TestId;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The module, config and matrix cell that a test runs in: the parts of its id that the runner adds.
 *
 * @param cell as it is shown, with a label for a secret; a null value is unset
 * @param cellEnv the cell's real values
 */
public record IdScope(
    @Nullable String module,
    @Nullable String config,
    SortedMap<String, @Nullable String> cell,
    Map<String, @Nullable String> cellEnv) {
  /** For a cell with no secrets. */
  public IdScope(
      @Nullable String module, @Nullable String config, SortedMap<String, @Nullable String> cell) {
    this(module, config, cell, cell);
  }

  /** The same module, with no config or cell. */
  public IdScope bare() {
    return new IdScope(module, null, Collections.emptySortedMap());
  }

  /** The whole id of what a worker calls {@code testId}. */
  public String id(String testId) {
    return TestId.whole(module, testId, config, cell);
  }

  /** Whether {@code --module name} selects it. A directory selects all its executions and tasks. */
  public boolean isInModule(String name) {
    String wanted = name.replaceFirst("^\\./(?=.)", "").replaceFirst("(?<=.)/$", "");
    String own = requireNonNullElse(module, ".");
    return own.equals(wanted) || own.startsWith(wanted + ":");
  }
}
