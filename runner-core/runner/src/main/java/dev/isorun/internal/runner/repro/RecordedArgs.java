package dev.isorun.internal.runner.repro;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.ShellWords;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.config.Matrix;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Options;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.config.ValueType.Syntax;
import dev.isorun.internal.runner.project.PlainClassPath;
import dev.isorun.internal.runner.results.Secrets;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The options that say what the project is and how its forks are set up, as results keep them in
 * {@code projectArgs}: the project's directory, then one {@code --name=value} for each option, with
 * paths made absolute and secrets masked.
 */
public record RecordedArgs(List<String> args) {
  /** A value that names a variable or a property. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(-[DP]|--[\\w-]+=)?([^-=\\s][^=\\s]*)=(.*)", Pattern.DOTALL);

  public static RecordedArgs of(Path root, Options options) {
    List<String> args = new ArrayList<>(List.of(root.toString()));
    for (Option<?> option : Option.all()) {
      for (Options.Given<?> given : options.given()) {
        if (given.option() == option && option.has(Option.Trait.RECORDED)) {
          args.add(record(option, given.text()));
        }
      }
    }
    return new RecordedArgs(args);
  }

  private static String record(Option<?> option, String text) {

    String name = option.flag() + "=";
    return switch (option.type.syntax()) {
      case FLAG -> Boolean.parseBoolean(text) ? option.flag() : name + false;
      case PATH -> name + Path.of(text).toAbsolutePath().normalize();
      case CLASS_PATH ->
          PlainClassPath.entries(text).stream()
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator, name, ""));
      case PROPERTY -> mask(option.flag() + text);
      case COMMAND -> name + maskCommand(text);
      case AXIS -> name + maskAxis(text);
      case COUNT -> name + text;
      case TEXT, VARIABLE -> name + mask(text);
    };
  }

  private static String maskAxis(String text) {
    Matrix axis = Matrix.parse(List.of(text));
    boolean open = axis.cells().stream().allMatch(cell -> Secrets.maskEnv(cell).equals(cell));
    return open ? text : axis.axes().firstKey() + "=" + Secrets.MASK;
  }

  private static String maskCommand(String text) {
    List<String> words = ShellWords.split(text);
    List<String> masked = words.stream().map(RecordedArgs::mask).toList();
    return masked.equals(words) ? text : ShellWords.join(masked);
  }

  private static String mask(String word) {
    Matcher parts = ASSIGNMENT.matcher(word);
    if (!parts.matches()) {
      return Secrets.maskArgs(List.of(word)).get(0);
    }
    String name = parts.group(2);
    return word.substring(0, parts.start(3))
        + Secrets.maskEnv(Map.of(name, parts.group(3))).get(name);
  }

  /** The variable that gives a masked property its value. */
  public static String variableFor(String property) {
    return property.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
  }

  /** The project's directory here: the one named, else the recorded one, else the current one. */
  public Path root(@Nullable Path named) {
    if (named == null && !args.isEmpty() && new File(args.get(0)).isDirectory()) {
      return Path.of(args.get(0));
    }
    return requireNonNullElse(named, Path.of("")).toAbsolutePath().normalize();
  }

  /** The same arguments, less those of these options that name a file which is not here. */
  public RecordedArgs withoutMissing(List<Option<?>> options, Path root, Consumer<String> dropped) {
    List<String> kept = new ArrayList<>(args);
    for (Option<?> option : options) {
      String prefix = option.flag() + "=";
      for (String arg : args) {
        if (arg.startsWith(prefix)
            && !new File(moved(arg.substring(prefix.length()), root)).exists()) {
          kept.remove(arg);
          dropped.accept(arg);
        }
      }
    }
    return new RecordedArgs(kept);
  }

  /**
   * The recorded options for a project that is now in {@code root}, followed by the command line's
   * own, which win.
   *
   * @param variables where the values of masked secrets are looked up
   */
  public Options replay(
      Path root, Options own, Map<String, String> variables, Consumer<String> warn) {
    List<String> usable =
        withoutMissing(List.of(Option.JAVA), root, arg -> warn.accept(missingWarning(arg))).args;

    List<Options.Given<?>> given = new ArrayList<>();
    for (String arg : usable.subList(Math.min(1, usable.size()), usable.size())) {
      String[] parts =
          arg.startsWith("-D") ? new String[] {"-D", arg.substring(2)} : arg.split("=", 2);
      Option<?> option =
          Option.all().stream()
              .filter(known -> known.flag().equals(parts[0]))
              .findFirst()
              .orElseThrow(
                  () ->
                      new UsageException(
                          "the results record "
                              + parts[0]
                              + ", which this isorun does not know: use a newer one"));
      String text = parts.length == 1 ? "true" : moved(parts[1], root);
      String unmasked =
          isSetAside(option, text, own)
              ? null
              : unmask(option.type.syntax(), text, variables, warn);
      try {
        if (unmasked != null) {
          given.add(Options.Given.parse(option, unmasked));
        }
      } catch (UsageException e) {
        throw new UsageException(
            "the results record an option that is wrong here: " + e.getMessage());
      }
    }
    return new Options(given).plus(own);
  }

  /**
   * Whether the command line contradicts a recorded value that merely coming later would not undo.
   */
  private static boolean isSetAside(Option<?> option, String text, Options own) {
    String property = "-D" + text.split("=", 2)[0] + "=";
    return Map.<Option<?>, Boolean>of(
            Option.CLASS_PATH, own.has(Option.CLASS_PATH),
            Option.SCAN, own.has(Option.CLASS_PATH),
            Option.GTEST, own.has(Option.GTEST) || own.has(Option.CLASS_PATH),
            Option.PROPERTY,
                own.all(Option.JVM_ARG).stream().anyMatch(arg -> arg.startsWith(property)),
            Option.UNSET_ENV, Settings.of(own).env().containsKey(text))
        .getOrDefault(option, !own.has(option) && own.settles(option));
  }

  /** Just these options, as far as they hold no masked secret. */
  public Options only(Set<Option<?>> wanted) {
    Options options = Options.NONE;
    for (String arg : args) {
      String[] parts = arg.split("=", 2);
      for (Option<?> option : wanted) {
        if (option.flag().equals(parts[0]) && !arg.contains(Secrets.MASK)) {
          options = options.with(option, parts.length == 1 ? "true" : parts[1]);
        }
      }
    }
    return options;
  }

  /** The text, with each path in it that begins in the recorded project moved to {@code root}. */
  String moved(String text, Path root) {
    if (args.isEmpty()) {
      return text;
    }
    // A path begins a word or follows a separator, a short option such as -L, or a URL's scheme.
    String start = "(?<=^|[\\s=:;,@'\"]|^-[A-Z]|://)";
    return text.replaceAll(
        start + Pattern.quote(args.get(0) + File.separator),
        Matcher.quoteReplacement(root + File.separator));
  }

  /** Null if the text holds a secret that no variable gives. */
  private static @Nullable String unmask(
      Syntax syntax, String text, Map<String, String> variables, Consumer<String> warn) {
    if (!text.contains(Secrets.MASK)) {
      return text;
    }
    if (syntax == Syntax.COMMAND) {
      return ShellWords.join(
          ShellWords.split(text).stream()
              .map(word -> requireNonNullElse(unmask(Syntax.VARIABLE, word, variables, warn), word))
              .toList());
    }
    Matcher parts = ASSIGNMENT.matcher(text);
    if (!parts.matches()) {
      warn.accept(maskedWarning(text));
      return null;
    }
    String name = parts.group(2);
    String variable =
        parts.group(1) != null || syntax == Syntax.PROPERTY ? variableFor(name) : name;
    String value = variables.get(variable);
    if (value == null) {
      warn.accept(maskWarning(name, variable));
      return null;
    }
    return text.substring(0, parts.start(3)) + value;
  }

  static String maskWarning(String name, String variable) {
    return "the value of " + name + " was masked in the results: set " + variable + " to give it";
  }

  static String maskedWarning(String arg) {
    return "the recorded " + arg + " holds a masked secret, and is left out: give it again";
  }

  static String missingWarning(String arg) {
    return "the recorded " + arg + " is not on this machine, and is left out";
  }
}
