package dev.isorun.internal.tuning.explain;

import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Protocol;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a tuner plugin chose for some message sizes, as text and as JSON. */
public record PluginChoices(
    Plugin plugin, int ranks, int nodes, Collective collective, List<Row> rows) {
  private static final String NO_CHOICE = "(default)";

  /** {@code version} is that of the {@code ncclTuner} interface. */
  public record Plugin(String name, String file, int version) {}

  /** Null where the plugin leaves the choice to NCCL. */
  public record Row(
      long bytes,
      @Nullable Algorithm algorithm,
      @Nullable Protocol protocol,
      @Nullable Integer channels) {}

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        ExplanationText.visible(
            "%s on %s, %s, as chosen by %s (ncclTuner v%d, %s)"
                .formatted(
                    collective,
                    ExplanationText.count(ranks, "rank"),
                    ExplanationText.count(nodes, "node"),
                    plugin.name(),
                    plugin.version(),
                    plugin.file())));
    List<List<String>> table = new ArrayList<>();
    table.add(List.of("bytes", "algorithm", "protocol", "channels"));
    for (Row row : rows) {
      table.add(
          List.of(
              Sizes.format(row.bytes()),
              Objects.toString(row.algorithm(), NO_CHOICE),
              Objects.toString(row.protocol(), NO_CHOICE),
              Objects.toString(row.channels(), NO_CHOICE)));
    }
    ExplanationText.addTable(lines, table);
    return lines;
  }

  public Map<String, Object> json() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("schemaVersion", 1);
    json.put("plugin", plugin);
    json.put("ranks", ranks);
    json.put("nodes", nodes);
    json.put("collective", collective);
    json.put("choices", rows);
    return json;
  }
}
