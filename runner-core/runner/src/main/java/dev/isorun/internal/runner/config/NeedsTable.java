package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.model.RankNeeds;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the {@link Needs} keys of an override, a config or a program. */
final class NeedsTable {
  /**
   * At the top level, ranks, gpus and resources are options instead: they say how many are
   * available.
   */
  static final List<String> KEYS = List.of("ranks", "gpus", "resources", "exclusive");

  private NeedsTable() {}

  static Needs read(Node table) {
    Map<String, Integer> resources = new TreeMap<>();
    for (Node node : table.list("resources")) {
      resources.putAll(Map.ofEntries(node.as(Needs::amount)));
    }
    return new Needs(
        table.get("ranks").map(NeedsTable::ranks).orElse(null),
        table.get("gpus").map(Node::count).orElse(null),
        resources,
        table.get("exclusive").map(Node::flag).orElse(null));
  }

  private static RankNeeds ranks(Node node) {
    int count = node.count();
    return node.check(() -> RankNeeds.exactly(count));
  }
}
