package dev.isorun.internal.cli;

import dev.isorun.internal.runner.config.ColorChoice;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.ValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Offers entries of the runner's {@link Option} table to Picocli, and reads their values back. */
final class TableOptions {
  /** Those of every command that finds tests and forks them. */
  static final Predicate<Option<?>> FORKING =
      option ->
          option.group != Option.Group.LIMITS
              && option.group != Option.Group.REPORTS
              && !option.has(Option.Trait.DEBUGS);

  /** Those of {@code bisect} and {@code audit}. */
  static final Predicate<Option<?>> SEARCHING =
      FORKING.or(Set.of(Option.JSON, Option.HTML)::contains);

  /** The reports that stored results can be turned into. */
  static final Predicate<Option<?>> REPORTS =
      option -> option.group == Option.Group.REPORTS && option != Option.EVENTS;

  private TableOptions() {}

  static void addTo(CommandSpec command, Predicate<Option<?>> taken, Predicate<Option<?>> hidden) {
    for (Option<?> option : Option.all()) {
      if (taken.test(option)) {
        command.addOption(
            spec(option).hidden(option.help.isEmpty() || hidden.test(option)).build());
      }
    }
    command
        .usageMessage()
        .sectionMap()
        .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, TableOptions::groupedHelp);
  }

  private static OptionSpec.Builder spec(Option<?> option) {
    OptionSpec.Builder spec =
        OptionSpec.builder(option.names.toArray(String[]::new))
            .description(option.help)
            .userObject(option);
    if (option.type.syntax() == ValueType.Syntax.FLAG) {
      return spec.type(boolean.class)
          .initialValue(false)
          .negatable(option.has(Option.Trait.NEGATABLE));
    }
    spec.paramLabel(option.label).arity("1");
    if (option == Option.COLOR) {
      // Typed, so that a path after a bare --color is not taken for its value.
      return spec.arity("0..1").fallbackValue("always").type(ColorChoice.class);
    }
    // Picocli's own conversion is unused, but its type decides what the shell completes.
    Class<?> each = option.type.syntax() == ValueType.Syntax.PATH ? Path.class : String.class;
    return option.has(Option.Trait.REPEATS)
        ? spec.type(List.class).auxiliaryTypes(each)
        : spec.type(each);
  }

  /** The options of the table that the command line gave. */
  static Options given(CommandSpec command) {
    List<Options.Given<?>> given = new ArrayList<>();
    for (OptionSpec spec : command.options()) {
      if (spec.userObject() instanceof Option<?> option
          && command.commandLine().getParseResult().hasMatchedOption(spec)) {
        Object value = spec.getValue();
        for (Object each : value instanceof List<?> values ? values : List.of(value)) {
          given.add(Options.Given.parse(option, each.toString()));
        }
      }
    }
    return new Options(given);
  }

  /** The command's own options, then those of the table under their headings. */
  private static String groupedHelp(Help help) {
    Map<String, List<OptionSpec>> sections = new LinkedHashMap<>(Map.of("", new ArrayList<>()));
    for (OptionSpec spec : help.commandSpec().options()) {
      String heading =
          spec.userObject() instanceof Option<?> option ? "\n" + option.group.heading + ":\n" : "";
      if (!spec.hidden()) {
        sections.computeIfAbsent(heading, key -> new ArrayList<>()).add(spec);
      }
    }
    StringBuilder text = new StringBuilder();
    sections.forEach(
        (heading, specs) -> text.append(heading).append(help.optionListExcludingGroups(specs)));
    return text.toString();
  }
}
