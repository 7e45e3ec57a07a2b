package dev.isorun.internal.runner.command;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Nearest;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.plan.Plan;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.support.Log;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Options of isorun that a build gives as properties named {@code isorun.KEY}. */
final class BuildOptions {
  /** A command has learnt from the build that it should have had these options too. */
  static final class FoundInPom extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final transient Options options;

    FoundInPom(Options options) {
      this.options = options;
    }
  }

  private BuildOptions() {}

  /** For a property on the build's command line, which can only be meant as an option. */
  static Option<?> named(String key) {
    Option<?> option = known().get(key);
    if (option == null) {
      throw new UsageException(
          "-Disorun."
              + key
              + " is no option of isorun"
              + Nearest.of(key, known().keySet())
                  .map(meant -> ": did you mean isorun." + meant + "?")
                  .orElse(": see isorun run --help"));
    }
    return option;
  }

  /**
   * Those of a POM's properties that are options, and that {@code given} does not override. A POM
   * may have others, such as {@code isorun.version}.
   */
  static Options inPom(Map<String, String> properties, Options given) {
    Options options = Options.NONE;
    for (Map.Entry<String, String> property : properties.entrySet()) {
      Option<?> option = known().get(property.getKey());
      if (option != null && !given.settles(option) && !property.getValue().isBlank()) {
        try {
          options = options.with(option, property.getValue().strip());
        } catch (UsageException e) {
          throw new UsageException("the POM's isorun." + property.getKey() + ": " + e.getMessage());
        }
      }
    }
    return options;
  }

  static void warnOfMisspelt(Collection<String> keys, Log log) {
    Set<String> known = known().keySet();
    for (String key : keys) {
      Nearest.of(key, known)
          .ifPresent(
              meant ->
                  log.warn(
                      "the POM's isorun.%s is no option: did you mean isorun.%s?"
                          .formatted(key, meant)));
    }
  }

  /**
   * The options that the POMs of a plan's modules ask for, beyond those that the user gave. One run
   * has one set of options, so the modules have to agree.
   */
  static Options askedBy(Plan plan, Options given, Options otherwise) {
    Options agreed = null;
    for (TestModule module : BuildJudge.modulesOf(plan)) {
      Options asked = inPom(module.options(), given);
      if (agreed != null) {
        checkSame(agreed, asked);
      }
      agreed = asked;
    }
    return agreed == null ? otherwise : agreed;
  }

  static void checkSame(Options some, Options others) {
    Set<String> first = settings(some);
    Set<String> second = settings(others);
    Set<String> differing = new TreeSet<>(first);
    differing.addAll(second);
    differing.removeIf(setting -> first.contains(setting) && second.contains(setting));
    if (!differing.isEmpty()) {
      throw new UsageException(
          "only some modules' POMs have %s, and one run has one set of options: give that option on the command line, or run each module by itself"
              .formatted(String.join(", ", differing)));
    }
  }

  private static Set<String> settings(Options options) {
    return options.given().stream()
        .map(given -> "isorun." + given.option().key() + "=" + given.text())
        .collect(Collectors.toSet());
  }

  private static Map<String, Option<?>> known() {
    Map<String, Option<?>> known = new TreeMap<>();
    Option.all().stream()
        .filter(option -> option.flag().startsWith("--") && !option.help.isEmpty())
        .forEach(option -> known.put(option.key(), option));
    return known;
  }
}
