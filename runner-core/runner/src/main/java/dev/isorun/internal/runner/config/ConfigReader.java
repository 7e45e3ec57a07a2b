package dev.isorun.internal.runner.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Knows which tables and keys an isorun.toml has. */
final class ConfigReader {
  private static final List<Option<?>> TOP = OptionsTable.options(option -> true);
  private static final List<Option<?>> PER_TEST =
      OptionsTable.options(option -> option.has(Option.Trait.PER_TEST));
  private static final List<Option<?>> OF_PROGRAM =
      PER_TEST.stream()
          .filter(option -> option.group != Option.Group.SELECTION && option != Option.ISOLATION)
          .toList();

  private static final List<String> TOP_KEYS =
      join(keys(TOP), List.of("override", "config", "program", "gtest", "matrix"));
  private static final List<String> OVERRIDE_KEYS = join(keys(PER_TEST), NeedsTable.KEYS);
  private static final List<String> CONFIG_KEYS = join(OVERRIDE_KEYS, List.of("name"));
  private static final List<String> PROGRAM_KEYS =
      join(
          keys(OF_PROGRAM),
          join(NeedsTable.KEYS, List.of("name", "main", "args", "command", "module", "directory")));

  private static final List<String> GTEST_KEYS =
      join(PROGRAM_KEYS, List.of(Option.ISOLATION.key()));

  private ConfigReader() {}

  static ConfigFile read(Path file) {
    Node top = Node.parse(file);
    top.allowOnly(TOP_KEYS, "at the top level");
    return new ConfigFile(
        OptionsTable.read(top, TOP),
        tables(top, "override", OVERRIDE_KEYS).stream().map(table -> rule(null, table)).toList(),
        named(top, "config", CONFIG_KEYS).map(table -> rule(name(table), table)).toList(),
        named(top, "program", PROGRAM_KEYS).map(ConfigReader::program).toList(),
        googleTests(top, file),
        top.get("matrix").map(MatrixTable::read).orElse(Matrix.NONE));
  }

  private static List<String> keys(List<Option<?>> options) {
    return options.stream().map(Option::key).toList();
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
    Options options = OptionsTable.read(table, PER_TEST);
    return new Rule(
        name, Selection.of(options), Settings.of(options).plusNeeds(NeedsTable.read(table)));
  }

  private static Program program(Node table) {
    Optional<Node> main = table.get("main");
    Optional<Node> command = table.get("command");
    if (main.isPresent() == command.isPresent()) {
      throw table.error("the program '" + name(table) + "' needs either main or command");
    }
    return new Program(
        name(table),
        main.map(Node::word).orElse(null),
        commandAndArgs(table),
        table.get("module").map(Node::word).orElse(null),
        table.get("directory").map(Node::path).orElse(null),
        Settings.of(OptionsTable.read(table, OF_PROGRAM)).plusNeeds(NeedsTable.read(table)));
  }

  /** Either tables, or like {@code --gtest} the paths of binaries. */
  private static List<GoogleTestEntry> googleTests(Node top, Path file) {
    List<Node> items = top.list("gtest");
    if (items.stream().noneMatch(Node::isTable)) {
      return GoogleTestEntry.ofFiles(
          items.stream().map(Node::path).toList(),
          file.toAbsolutePath().resolve("..").normalize(),
          Settings.NONE);
    }
    boolean unnamed = items.size() == 1 && items.get(0).get("name").isEmpty();
    return (unnamed ? tables(top, "gtest", GTEST_KEYS).stream() : named(top, "gtest", GTEST_KEYS))
        .map(ConfigReader::googleTest)
        .toList();
  }

  private static GoogleTestEntry googleTest(Node table) {
    if (table.get("main").isPresent() || table.get("command").isEmpty()) {
      throw table.error("a [[gtest]] needs command = \"path/to/binary\", and takes no main");
    }
    return new GoogleTestEntry(
        table.get("name").map(Node::word).orElse(null),
        commandAndArgs(table),
        table.get("module").map(Node::word).orElse(null),
        table.get("directory").map(Node::path).orElse(null),
        Settings.of(OptionsTable.read(table, join(OF_PROGRAM, List.of(Option.ISOLATION))))
            .plusNeeds(NeedsTable.read(table)));
  }

  private static List<String> commandAndArgs(Node table) {
    Optional<Node> command = table.get("command");
    List<String> words = new ArrayList<>();
    if (command.isPresent()) {
      words.addAll(OptionsTable.commandLine(command.get()));
      if (words.isEmpty() || words.get(0).isEmpty()) {
        throw command.get().error("'command' is empty: name an executable");
      }
      if (table.get("directory").isPresent()
          && words.get(0).contains("/")
          && Files.isRegularFile(table.resolve(words.get(0)))) {
        // It would otherwise be looked for only where the process runs.
        words.set(0, table.resolve(words.get(0)).toString());
      }
      Optional<Node> forJava = table.get("jvm-arg").or(() -> table.get("java"));
      if (forJava.isPresent()) {
        Node key = forJava.get();
        throw key.error("'" + key.key() + "' does nothing for a command: use main, or remove it");
      }
    }
    table.list("args").forEach(arg -> words.add(arg.text()));
    return List.copyOf(words);
  }

  private static <T> List<T> join(Collection<T> first, Collection<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
