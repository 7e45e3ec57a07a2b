package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.UsageException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tomlj.MutableTomlTable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import org.tomlj.TomlValue;

/** A value in a TOML file, which knows its key and line and so can say where it is wrong. */
record Node(Path file, int line, String key, Object value, Supplier<String> spelling) {

  static Node parse(Path file) {
    TomlParseResult result = Toml.parse(TextFile.read(file));
    if (result.hasErrors()) {
      TomlParseError error = result.errors().get(0);
      throw new UsageException(
          file + ":" + error.position().line() + ": not valid TOML: " + error.getMessage());
    }
    return new Node(file, 1, "", result, () -> "");
  }

  String location() {
    return file + ":" + line;
  }

  UsageException error(String message) {
    return new UsageException(location() + ": " + message);
  }

  /** Runs a check, and puts this value's file and line before the message of its error. */
  <T> T check(Supplier<T> check) {
    try {
      return check.get();
    } catch (UsageException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  <T> T as(Function<String, T> parser) {
    String text = text();
    return check(() -> parser.apply(text));
  }

  boolean isTable() {
    return value instanceof TomlTable;
  }

  boolean isList() {
    return value instanceof TomlArray;
  }

  /** A table's values, in the file's order. */
  List<Node> entries() {
    List<Node> entries = new ArrayList<>();
    table().keySet().forEach(name -> get(name).ifPresent(entries::add));
    entries.sort(Comparator.comparingInt(Node::line));
    return entries;
  }

  Optional<Node> get(String name) {
    List<String> path = List.of(name);
    return Optional.ofNullable(table().entry(path))
        .map(entry -> child(name, table().inputPositionOf(path), entry.value()));
  }

  /** The items of the list with this key; none if the key is missing. */
  List<Node> list(String name) {
    return get(name).map(Node::items).orElse(List.of());
  }

  /** A list's items; anything else counts as a list of one. */
  List<Node> items() {
    return value instanceof TomlArray array
        ? IntStream.range(0, array.size())
            .mapToObj(i -> child(key, array.inputPositionOf(i), array.entry(i).value()))
            .toList()
        : List.of(this);
  }

  /** Refuses a table that has any other key. */
  void allowOnly(Collection<String> known, String where) {
    for (Node entry : entries()) {
      if (!known.contains(entry.key)) {
        throw entry.error(
            "unknown key '" + entry.key + "' " + where + ": " + Nearest.hint(entry.key, known));
      }
    }
  }

  /** A string, or any other single value as it is written: 1.10 does not become 1.1. */
  String text() {
    if (isTable() || isList()) {
      throw wrongKind("a single value");
    }
    String text = value instanceof String string ? string : spelling.get();
    if (value instanceof Number) {
      return text.replace("_", "");
    }
    if (text.indexOf('\0') >= 0) {
      throw error("'" + key + "' has a NUL character, which no process can be given: remove it");
    }
    return text;
  }

  /** A string that is not blank. */
  String word() {
    if (value instanceof Boolean) {
      throw wrongKind("a string");
    }
    if (text().isBlank()) {
      throw error("'" + key + "' is empty: give it a value, or remove it");
    }
    return text();
  }

  boolean flag() {
    if (value instanceof Boolean flag) {
      return flag;
    }
    throw wrongKind("true or false");
  }

  int count() {
    if (value instanceof Long number && number >= 0 && number <= Integer.MAX_VALUE) {
      return number.intValue();
    }
    throw wrongKind("a whole number from 0 up");
  }

  Path path() {
    return resolve(word());
  }

  /** A path from the file's directory, or from the home directory after {@code ~/}. */
  Path resolve(String path) {
    try {
      return path.startsWith("~/")
          ? Path.of(System.getProperty("user.home"), path.substring(2))
          : file.toAbsolutePath().resolveSibling(path).normalize();
    } catch (InvalidPathException e) {
      throw error("'" + path + "' is not a path on this system: " + e.getReason());
    }
  }

  private TomlTable table() {
    if (value instanceof TomlTable table) {
      return table;
    }
    throw wrongKind("a table");
  }

  private Node child(String name, @Nullable TomlPosition position, TomlValue child) {
    return new Node(
        file, position == null ? line : position.line(), name, child.get(), () -> spell(child));
  }

  // The library keeps a value's notation, but gives it out only as part of a document.
  private static String spell(TomlValue value) {
    String line = MutableTomlTable.create().set("v", value).toToml();
    return line.substring(line.indexOf('=') + 1).strip();
  }

  private UsageException wrongKind(String wanted) {
    String found = isTable() ? "a table" : isList() ? "a list" : spelling.get();
    return error("'" + key + "' takes " + wanted + ", not " + found);
  }
}
