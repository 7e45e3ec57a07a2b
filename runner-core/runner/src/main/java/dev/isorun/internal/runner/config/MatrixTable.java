package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.SecretNames;
import dev.isorun.internal.fork.touch.Touch;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the config file's {@code matrix}: a table, or strings like those of {@code --matrix}. */
final class MatrixTable {
  private MatrixTable() {}

  static Matrix read(Node matrix) {
    if (!matrix.isTable()) {
      return matrix.items().stream()
          .map(item -> item.as(text -> Matrix.parse(List.of(text))))
          .reduce(Matrix.NONE, Matrix::then);
    }
    matrix.allowOnly(List.of("env", "property", "include", "exclude", "pairwise"), "in [matrix]");
    SortedMap<String, List<@Nullable String>> axes = new TreeMap<>();
    for (Node axis : matrix.get("env").map(Node::entries).orElse(List.of())) {
      axes.put(OptionsTable.variableName(axis), valuesOf(axis));
    }
    matrix.get("property").ifPresent(table -> addProperties(table, Touch.PROPERTY, axes));
    matrix.list("exclude").forEach(row -> row.entries().forEach(entry -> checkOnAxis(entry, axes)));
    return new Matrix(
        axes,
        matrix.list("include").stream().map(MatrixTable::row).toList(),
        matrix.list("exclude").stream().map(MatrixTable::row).toList(),
        matrix.get("pairwise").map(Node::flag).orElse(false));
  }

  /** TOML takes a name with dots and no quotes for tables within tables. */
  private static void addProperties(
      Node table, String prefix, Map<String, List<@Nullable String>> axes) {
    for (Node entry : table.entries()) {
      String name = prefix + OptionsTable.variableName(entry);
      if (entry.isTable()) {
        addProperties(entry, name + ".", axes);
      } else {
        axes.put(name, valuesOf(entry));
      }
    }
  }

  private static List<@Nullable String> valuesOf(Node axis) {
    if (axis.items().isEmpty()) {
      throw axis.error("the axis " + axis.key() + " has no values: add one, or remove it");
    }
    return axis.items().stream().map(OptionsTable::variableValue).toList();
  }

  private static SortedMap<String, @Nullable String> row(Node row) {
    if (row.entries().isEmpty()) {
      throw row.error("this " + row.key() + " names no variable: write { NAME = \"value\" }");
    }
    return OptionsTable.variables(row);
  }

  // A misspelt exclude would quietly exclude nothing.
  private static void checkOnAxis(Node entry, Map<String, List<@Nullable String>> axes) {
    List<@Nullable String> values = axes.get(entry.key());
    if (values == null) {
      throw entry.error(
          "the matrix has no axis '%s': %s"
              .formatted(entry.key(), Nearest.hint(entry.key(), axes.keySet())));
    }
    if (!values.contains(OptionsTable.variableValue(entry))) {
      List<String> known =
          values.stream().map(value -> Objects.toString(value, TestId.UNSET)).toList();
      if (SecretNames.includes(entry.key())) {
        throw entry.error("the axis " + entry.key() + " has no such value: name one of its own");
      }
      throw entry.error(
          "the axis %s has no value '%s': %s"
              .formatted(entry.key(), entry.text(), Nearest.hint(entry.text(), known)));
    }
  }
}
