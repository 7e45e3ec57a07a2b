package dev.isorun.internal.cli;

import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.SetupException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.doctor.NativeProbe;
import dev.isorun.internal.runner.support.Inherited;
import dev.isorun.internal.tuning.explain.PluginChoices;
import dev.isorun.tuning.Algorithm;
import dev.isorun.tuning.Collective;
import dev.isorun.tuning.Protocol;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code isorun tune --plugin}: asks a tuner plugin, in a fork. */
final class PluginTuning {
  private PluginTuning() {}

  /** {@code env} is the whole of the plugin's environment. */
  static PluginChoices ask(
      String plugin,
      int ranks,
      int nodes,
      Collective collective,
      List<Long> sizes,
      Map<String, String> env) {
    if (!collective.isTunable()) {
      throw new UsageException(
          "tuner plugins are not asked about %s: choose one of %s"
              .formatted(
                  collective,
                  Arrays.stream(Collective.values()).filter(Collective::isTunable).toList()));
    }
    List<String> question = new ArrayList<>(List.of("tuner", located(plugin)));
    Stream.concat(Stream.of(ranks, nodes, collective.ordinal()), sizes.stream())
        .forEach(number -> question.add(number.toString()));
    NativeProbe.Answer answer = NativeProbe.ask(question, changes(env));
    if (answer.failure() != null) {
      throw new SetupException(
          "the tuner plugin " + plugin + " gave no answer: " + answer.failure());
    }
    List<String> head = answer.rows().get(0);
    return new PluginChoices(
        new PluginChoices.Plugin(head.get(1), head.get(2), Integer.parseInt(head.get(3))),
        ranks,
        nodes,
        collective,
        answer.rows().stream().skip(1).map(PluginTuning::row).toList());
  }

  /**
   * Makes a local file's name absolute, because the dynamic loader does not search the working
   * directory.
   */
  private static String located(String plugin) {
    Path file = Path.of(NativeText.check(plugin, "the path " + plugin));
    return Files.isRegularFile(file) ? file.toAbsolutePath().normalize().toString() : plugin;
  }

  private static Map<String, @Nullable String> changes(Map<String, String> env) {
    Map<String, @Nullable String> changes = new HashMap<>();
    Inherited.variables().keySet().stream()
        .filter(name -> !env.containsKey(name))
        .forEach(name -> changes.put(name, null));
    env.forEach(
        (name, value) -> {
          if (!value.equals(Inherited.variables().get(name))) {
            changes.put(name, NativeText.check(value, "the variable " + name));
          }
        });
    return changes;
  }

  private static PluginChoices.Row row(List<String> fields) {
    int algorithm = Integer.parseInt(fields.get(2));
    int protocol = Integer.parseInt(fields.get(3));
    int channels = Integer.parseInt(fields.get(4));
    return new PluginChoices.Row(
        Long.parseLong(fields.get(1)),
        algorithm < 0 ? null : Algorithm.values()[algorithm],
        protocol < 0 ? null : Protocol.values()[protocol],
        channels <= 0 ? null : channels);
  }
}
