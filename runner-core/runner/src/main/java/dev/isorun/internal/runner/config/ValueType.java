package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.base.Durations;
import dev.isorun.internal.fork.base.NativeText;
import dev.isorun.internal.fork.base.UsageException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What an {@link Option} takes: how a value is written, and how it is parsed.
 *
 * @param parser throws a {@link UsageException} for a text that is not such a value
 */
public record ValueType<T>(Syntax syntax, Function<String, T> parser) {
  /** The forms that differ between the command line, the config file and recorded arguments. */
  public enum Syntax {
    /** True or false; on the command line, the option's name alone is true. */
    FLAG,
    TEXT,
    /** In a config file it starts from that file's directory, and it is recorded as absolute. */
    PATH,
    /** Several such paths in one string. */
    CLASS_PATH,
    /** The words of a command. A config file may give them as a list. */
    COMMAND,
    /** {@code NAME=value}, of a variable. A config file may give a table of them. */
    VARIABLE,
    /** {@code name=value}, of a system property. It follows its option with nothing between. */
    PROPERTY,
    /** {@code NAME=a,b}: the values of one variable in a matrix. */
    AXIS,
    /** {@code NAME=number}, which is no secret whatever the name. */
    COUNT
  }

  static final ValueType<Boolean> FLAG = new ValueType<>(Syntax.FLAG, Boolean::valueOf);
  static final ValueType<String> TEXT = text(text -> text);
  static final ValueType<Path> PATH = path(path -> path);
  static final ValueType<Duration> DURATION = text(Durations::parse);

  /** A port's number, a path or "all". */
  static final ValueType<String> PLACE =
      text(
          text -> {
            if (text.isBlank() || text.matches(".*:\\d+|\\d+\\s*,.*")) {
              throw new UsageException(
                  "must be one port's number, one path or all, not '" + text + "'");
            }
            String place = NativeText.check(text.strip(), "the path " + text);
            return place.matches("-?\\d+")
                ? number(1, 65535).parser.apply(place).toString()
                : place;
          });

  /** The same values, written in another form. */
  ValueType<T> as(Syntax other) {
    return new ValueType<>(other, parser);
  }

  static <T> ValueType<T> text(Function<String, T> parser) {
    return new ValueType<>(Syntax.TEXT, parser);
  }

  static <T> ValueType<T> path(Function<Path, T> reader) {
    return new ValueType<>(
        Syntax.PATH, text -> reader.apply(Path.of(NativeText.check(text, "the path " + text))));
  }

  static ValueType<Integer> number(int least, int most) {
    return text(
        text -> {
          long value = text.matches("[-+]?\\d{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
          if (value < least || value > most) {
            String range = most == Integer.MAX_VALUE ? " up" : " to " + most;
            throw new UsageException(
                "must be from " + least + range + ", a whole number, not '" + text + "'");
          }
          return (int) value;
        });
  }

  /** One of an enum's constants, written in any case. */
  static <E extends Enum<E>> ValueType<E> oneOf(E[] choices) {
    return text(
        text -> {
          for (E choice : choices) {
            if (choice.name().equalsIgnoreCase(text)) {
              return choice;
            }
          }
          String known = Arrays.stream(choices).map(E::name).collect(Collectors.joining(", "));
          throw new UsageException(
              "must be one of " + known.toLowerCase(Locale.ROOT) + ", not '" + text + "'");
        });
  }
}
