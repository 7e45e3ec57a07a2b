package dev.isorun.internal.transport.inventory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isorun.internal.transport.plugin.TunerPlugin;
import dev.isorun.transport.TransportException;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Answers a question about native libraries for a process that must not load them.
 *
 * <p>The answer goes to a file, because libraries print to stdout. Each line is a row of
 * URL-encoded fields between spaces, written at once so that it outlives a crash.
 */
public final class Probe {
  private final PrintStream out;

  private Probe(PrintStream out) {
    this.out = out;
  }

  /** {@code FILE inventory}, or {@code FILE tuner PLUGIN RANKS NODES COLLECTIVE BYTES...}. */
  public static void main(String[] args) throws IOException {
    try (PrintStream out = new PrintStream(args[0], UTF_8)) {
      Probe probe = new Probe(out);
      try {
        switch (args[1]) {
          case "inventory" -> Inventory.collect(probe::entry);
          case "tuner" -> probe.tuner(List.of(args).subList(2, args.length));
          default -> throw new IllegalArgumentException(args[1]);
        }
        probe.row(List.of("end"));
      } catch (TransportException e) {
        probe.row(List.of("error", String.valueOf(e.getMessage())));
      }
    }
  }

  private void entry(Inventory.Entry entry) {
    if (entry instanceof Inventory.Found found) {
      List<String> fields =
          new ArrayList<>(List.of("found", found.name(), found.version(), found.file()));
      fields.addAll(found.details());
      row(fields);
    } else if (entry instanceof Inventory.Missing missing) {
      row(List.of("missing", missing.name(), missing.reason()));
    }
  }

  private void tuner(List<String> args) {
    int ranks = Integer.parseInt(args.get(1));
    int nodes = Integer.parseInt(args.get(2));
    int collective = Integer.parseInt(args.get(3));
    try (TunerPlugin plugin = new TunerPlugin(args.get(0), ranks, nodes)) {
      row(List.of("plugin", plugin.name(), plugin.file(), plugin.version()));
      for (String bytes : args.subList(4, args.size())) {
        TunerPlugin.Choice choice = plugin.choose(collective, Long.parseLong(bytes));
        row(List.of("choice", bytes, choice.algorithm(), choice.protocol(), choice.channels()));
      }
    }
  }

  private void row(List<?> fields) {
    out.println(
        fields.stream()
            .map(field -> URLEncoder.encode(field.toString(), UTF_8))
            .collect(Collectors.joining(" ")));
    out.flush();
  }
}
