package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.runner.results.Secrets;
import dev.isorun.internal.runner.select.IdScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes the scopes of a plan. A secret value of an axis is shown as its number: {@code ***2}. */
final class IdScopes {
  private final Map<String, List<String>> secrets = new HashMap<>();

  /** Numbers the secrets by all cells, so that an id does not depend on what is selected. */
  IdScopes(List<SortedMap<String, @Nullable String>> cells) {
    cells.forEach(cell -> of(null, null, cell));
  }

  IdScope of(
      @Nullable String module, @Nullable String config, SortedMap<String, @Nullable String> cell) {
    SortedMap<String, @Nullable String> shown = new TreeMap<>(cell);
    Secrets.maskEnv(cell)
        .forEach(
            (name, masked) -> {
              String value = cell.get(name);
              if (value != null && !value.equals(masked)) {
                List<String> known = secrets.computeIfAbsent(name, key -> new ArrayList<>());
                if (!known.contains(value)) {
                  known.add(value);
                }
                shown.put(name, Secrets.MASK + (known.indexOf(value) + 1));
              }
            });
    return new IdScope(module, config, shown, cell);
  }

  /**
   * The scopes of a test that declares settings: without the axes that it sets itself, and with its
   * own.
   */
  static List<IdScope> forTest(IdScope scope, DeclaredSettings own) {
    List<SortedMap<String, @Nullable String>> ownCells = own.cells();
    IdScopes labels = new IdScopes(ownCells);
    List<IdScope> scopes = new ArrayList<>();
    for (SortedMap<String, @Nullable String> ownCell : ownCells) {
      SortedMap<String, @Nullable String> shown = new TreeMap<>(scope.cell());
      Map<String, @Nullable String> env = new TreeMap<>(scope.cellEnv());
      shown.keySet().removeAll(own.env().keySet());
      env.keySet().removeAll(own.env().keySet());
      shown.putAll(labels.of(null, null, ownCell).cell());
      env.putAll(ownCell);
      scopes.add(new IdScope(scope.module(), scope.config(), shown, env));
    }
    return scopes;
  }
}
