package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.worker.TestId;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the {@link Settings} keys, which mean the same in every table that has them. */
final class SettingsTable {
  static final List<String> KEYS =
      List.of(
          "env",
          "env-file",
          "unset-env",
          "clear-env",
          "jvm-arg",
          "timeout",
          "isolation",
          "retries",
          "java",
          "wrapper",
          "jsig");

  private SettingsTable() {}

  static Settings read(Node table) {
    return new Settings(
        env(table),
        table.get("clear-env").map(Node::flag).orElse(null),
        table.list("jvm-arg").stream().map(Node::word).toList(),
        table.get("timeout").map(node -> node.as(Durations::parse)).orElse(null),
        table.get("isolation").map(node -> node.as(Isolation::parse)).orElse(null),
        table.get("retries").map(Node::count).orElse(null),
        table.get("java").map(SettingsTable::jdk).orElse(null),
        table.get("wrapper").map(SettingsTable::commandLine).orElse(null),
        table.get("jsig").map(Node::flag).orElse(null));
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

  private static Map<String, @Nullable String> env(Node table) {
    Map<String, @Nullable String> env = new TreeMap<>();
    for (Node node : table.list("env-file")) {
      Path file = node.path();
      env.putAll(node.check(() -> EnvFile.read(file)));
    }
    for (Node node : table.list("env")) {
      env.putAll(node.isTable() ? variables(node) : Map.ofEntries(node.as(EnvAssignments::parse)));
    }
    table.list("unset-env").forEach(node -> env.put(node.as(EnvAssignments::checkName), null));
    return Collections.unmodifiableMap(env);
  }

  private static Jdk jdk(Node node) {
    Path home = node.path();
    return node.check(() -> Jdk.at(home));
  }
}
