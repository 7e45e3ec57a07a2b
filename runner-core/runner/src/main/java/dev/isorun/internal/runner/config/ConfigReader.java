package dev.isorun.internal.runner.config;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows which tables and keys an isorun.toml has. */
final class ConfigReader {
  private static final List<String> RULE_KEYS =
      join(SettingsTable.KEYS, List.of("test", "exclude", "tag", "module"));
  private static final List<String> OVERRIDE_KEYS = join(RULE_KEYS, NeedsTable.KEYS);
  private static final List<String> CONFIG_KEYS = join(OVERRIDE_KEYS, List.of("name"));
  private static final List<String> TOP_KEYS =
      join(RULE_KEYS, List.of("override", "config", "program", "matrix", "pairwise"));
  private static final List<String> PROGRAM_KEYS =
      join(
          SettingsTable.KEYS.stream().filter(key -> !key.equals("isolation")).toList(),
          join(NeedsTable.KEYS, List.of("name", "main", "args", "command", "module")));

  private ConfigReader() {}

  static ConfigFile read(Path file, Map<String, OptionKind> otherOptions) {
    Node top = Node.parse(file);
    top.allowOnly(join(TOP_KEYS, otherOptions.keySet()), "at the top level");
    Map<String, List<String>> options = new LinkedHashMap<>();
    Map<String, String> locations = new HashMap<>();
    for (Node entry : top.entries()) {
      locations.put(entry.key(), entry.location());
      OptionKind kind = otherOptions.get(entry.key());
      if (kind != null && !TOP_KEYS.contains(entry.key())) {
        options.put(entry.key(), option(entry, kind));
      }
    }
    Matrix matrix = top.get("matrix").map(MatrixTable::read).orElse(Matrix.NONE);
    return new ConfigFile(
        SettingsTable.read(top),
        selection(top),
        tables(top, "override", OVERRIDE_KEYS).stream().map(table -> rule(null, table)).toList(),
        named(top, "config", CONFIG_KEYS).map(table -> rule(name(table), table)).toList(),
        named(top, "program", PROGRAM_KEYS).map(ConfigReader::program).toList(),
        matrix.withPairwise(top.get("pairwise").map(Node::flag).orElse(matrix.pairwise())),
        Collections.unmodifiableMap(options),
        Map.copyOf(locations));
  }

  private static List<String> option(Node node, OptionKind kind) {
    return switch (kind) {
      case FLAG -> List.of(String.valueOf(node.flag()));
      case VALUE -> List.of(node.value() instanceof Long number ? number.toString() : node.word());
      case PATH -> List.of(node.word().equals("-") ? "-" : node.path().toString());
      case LIST -> node.items().stream().map(Node::word).toList();
      case PATH_LIST -> node.items().stream().flatMap(ConfigReader::paths).toList();
    };
  }

  private static Stream<String> paths(Node node) {
    return Arrays.stream(node.word().split(File.pathSeparator))
        .filter(path -> !path.isEmpty())
        .map(path -> node.resolve(path).toString());
  }

  private static List<Node> tables(Node top, String key, List<String> keys) {
    List<Node> tables = top.list(key);
    for (Node table : tables) {
      if (!table.isTable()) {
        throw table.error("'" + key + "' takes tables: start each with a line [[" + key + "]]");
      }
      table.allowOnly(keys, "in [[" + key + "]]");
    }
    return tables;
  }

  private static Stream<Node> named(Node top, String key, List<String> keys) {
    List<Node> tables = tables(top, key, keys);
    Map<String, Node> byName = new HashMap<>();
    for (Node table : tables) {
      Node name = nameNode(table);
      Node earlier = byName.putIfAbsent(name.word(), name);
      if (earlier != null) {
        throw name.error(
            "duplicate %s name '%s', first on line %s: rename one"
                .formatted(key, name.word(), earlier.line()));
      }
    }
    return tables.stream();
  }

  private static Node nameNode(Node table) {
    return table
        .get("name")
        .orElseThrow(() -> table.error("this [[" + table.key() + "]] needs a name = \"...\""));
  }

  private static String name(Node table) {
    return nameNode(table).word();
  }

  private static Rule rule(@Nullable String name, Node table) {
    return new Rule(name, selection(table), NeedsTable.read(table));
  }

  private static Selection selection(Node table) {
    return new Selection(
        words(table, "test"), words(table, "exclude"), words(table, "tag"), words(table, "module"));
  }

  private static List<String> words(Node table, String key) {
    return table.list(key).stream().map(Node::word).toList();
  }

  private static Program program(Node table) {
    Optional<Node> main = table.get("main");
    Optional<Node> command = table.get("command");
    if (main.isPresent() == command.isPresent()) {
      throw table.error("the program '" + name(table) + "' needs either main or command");
    }
    List<String> words = new ArrayList<>();
    if (command.isPresent()) {
      words.addAll(SettingsTable.commandLine(command.get()));
      if (words.isEmpty() || words.get(0).isEmpty()) {
        throw command.get().error("'command' is empty: name an executable");
      }
      Optional<Node> forJava = table.get("jvm-arg").or(() -> table.get("java"));
      if (forJava.isPresent()) {
        Node key = forJava.get();
        throw key.error("'" + key.key() + "' does nothing for a command: use main, or remove it");
      }
    }
    table.list("args").forEach(arg -> words.add(arg.text()));
    return new Program(
        name(table),
        main.map(Node::word).orElse(null),
        List.copyOf(words),
        table.get("module").map(Node::word).orElse(null),
        NeedsTable.read(table));
  }

  private static List<String> join(Collection<String> first, Collection<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
