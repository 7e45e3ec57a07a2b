package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.worker.protocol.TestId;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a TOML table that stand for {@link Option}s. */
final class OptionsTable {
  private OptionsTable() {}

  /** The options that have a key and pass the filter. */
  static List<Option<?>> options(Predicate<Option<?>> filter) {
    return Option.all().stream()
        .filter(option -> !option.has(Option.Trait.NO_KEY))
        .filter(filter)
        .toList();
  }

  static Options read(Node table, List<Option<?>> options) {
    List<Options.Given<?>> given = new ArrayList<>();
    for (Option<?> option : options) {
      table.get(option.key()).ifPresent(node -> read(node, option, given));
    }
    return new Options(given);
  }

  private static void read(Node node, Option<?> option, List<Options.Given<?>> into) {
    if (option == Option.WRAPPER) {
      into.add(new Options.Given<>(Option.WRAPPER, commandLine(node), ""));
      return;
    }
    for (Node item : option.has(Option.Trait.REPEATS) ? node.items() : List.of(node)) {
      if (option == Option.ENV && item.isTable()) {
        into.add(new Options.Given<>(Option.ENV, variables(item), ""));
      } else {
        for (String text : texts(item, option)) {
          into.add(item.check(() -> Options.Given.parse(option, text)));
        }
      }
    }
  }

  private static List<String> texts(Node node, Option<?> option) {
    ValueType.Syntax syntax =
        option == Option.SCAN ? ValueType.Syntax.CLASS_PATH : option.type.syntax();
    return switch (syntax) {
      case FLAG -> List.of(String.valueOf(node.flag()));
      case TEXT -> List.of(node.value() instanceof Long number ? number.toString() : node.word());
      case PATH -> List.of(node.word().equals("-") ? "-" : node.path().toString());
      case CLASS_PATH ->
          Arrays.stream(node.word().split(File.pathSeparator))
              .filter(path -> !path.isEmpty())
              .map(path -> node.resolve(path).toString())
              .toList();
    };
  }

  /** A list of words, or one string to be split into them. */
  static List<String> commandLine(Node node) {
    return node.isList()
        ? node.items().stream().map(Node::text).toList()
        : List.copyOf(node.as(ShellWords::split));
  }

  /** A table of variables. */
  static SortedMap<String, @Nullable String> variables(Node table) {
    SortedMap<String, @Nullable String> variables = new TreeMap<>();
    table.entries().forEach(entry -> variables.put(variableName(entry), variableValue(entry)));
    return Collections.unmodifiableSortedMap(variables);
  }

  static String variableName(Node entry) {
    return entry.check(() -> EnvAssignments.checkName(entry.key()));
  }

  static @Nullable String variableValue(Node node) {
    return node.text().equals(TestId.UNSET) ? null : node.text();
  }
}
