package dev.isorun.internal.runner.select;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.worker.TestName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a test runs: the parts of its id that a worker does not know of.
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

  /** The same module, with no config or cell: its ids end where this one's suffixes begin. */
  public IdScope bare() {
    return new IdScope(module, null, Collections.emptySortedMap());
  }

  /** The whole id of what a worker calls {@code testId}. */
  public String id(String testId) {
    return (module == null ? "" : TestName.escape(module, "") + "::")
        + testId
        + (config == null ? "" : "@" + TestName.escape(config, ""))
        + (cell.isEmpty() ? "" : "{" + String.join(",", axes()) + "}");
  }

  List<String> axes() {
    List<String> axes = new ArrayList<>();
    cell.forEach(
        (name, value) -> {
          String shown = value == null ? "<unset>" : TestName.escape(value, "=<");
          axes.add(TestName.escape(name, "=") + "=" + shown);
        });
    return axes;
  }

  /** A directory stands for all its executions and tasks; {@code .} is the root. */
  public boolean isInModule(String name) {
    String wanted = name.replaceFirst("^\\./(?=.)", "").replaceFirst("(?<=.)/$", "");
    String own = requireNonNullElse(module, ".");
    return own.equals(wanted) || own.startsWith(wanted + ":");
  }
}
