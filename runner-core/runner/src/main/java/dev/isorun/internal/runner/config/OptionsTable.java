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
    for (Node item : option.has(Option.Trait.REPEATS) ? node.items() : List.of(node)) {
      if (option.type.syntax() == ValueType.Syntax.VARIABLE && item.isTable()) {
        into.add(new Options.Given<>(Option.ENV, variables(item), ""));
      } else {
        for (String text : texts(item, option)) {
          into.add(item.check(() -> Options.Given.parse(option, text)));
        }
      }
    }
  }

  /** The node's values, as the command line would have them. */
  private static List<String> texts(Node node, Option<?> option) {
    return switch (option.has(Option.Trait.JOINS_PATHS)
        ? ValueType.Syntax.CLASS_PATH
        : option.type.syntax()) {
      case FLAG -> List.of(String.valueOf(node.flag()));
      case PATH -> List.of(node.word().equals("-") ? "-" : node.path().toString());
      case CLASS_PATH ->
          Arrays.stream(node.word().split(File.pathSeparator))
              .filter(path -> !path.isEmpty())
              .map(path -> node.resolve(path).toString())
              .toList();
      case COMMAND -> List.of(ShellWords.join(commandLine(node)));
      case TEXT, VARIABLE, PROPERTY, AXIS, COUNT ->
          List.of(node.value() instanceof Long number ? number.toString() : node.word());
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
