package dev.isorun.internal.runner.config;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.clone.Start;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options that one source gives: a command line, a table of isorun.toml, or a recorded run. */
public record Options(List<Given<?>> given) {
  public static final Options NONE = new Options(List.of());

  /** Pairs of options that give one setting, so that a later source's overrides both. */
  private static final List<Set<Option<?>>> RIVALS =
      List.of(
          Set.of(Option.QUIET, Option.VERBOSE),
          Set.of(Option.FAIL_FAST, Option.MAX_FAILURES),
          Set.of(Option.NO_FAST_START, Option.START));

  /** One value of one option, and the text that it was parsed from. */
  public record Given<T>(Option<T> option, T value, String text) {
    /**
     * @throws UsageException if the text is wrong for the option
     */
    public static <T> Given<T> parse(Option<T> option, String text) {
      return new Given<>(option, option.parse(text), text);
    }
  }

  /** These options and one more, which wins. */
  public Options with(Option<?> option, String text) {
    return plus(new Options(List.of(Given.parse(option, text))));
  }

  public Options without(Option<?> option) {
    return new Options(given.stream().filter(each -> each.option() != option).toList());
  }

  public Options only(Set<Option<?>> options) {
    return new Options(given.stream().filter(each -> options.contains(each.option())).toList());
  }

  /** Both sources, as if {@code later} had been written after this one. */
  public Options plus(Options later) {
    return new Options(Stream.concat(given.stream(), later.given.stream()).toList());
  }

  /** Both sources. An option that {@code later} has loses all its values from this one. */
  public Options overriddenBy(Options later) {
    return new Options(given.stream().filter(each -> !later.settles(each.option())).toList())
        .plus(later);
  }

  /** Whether this source has the option, or another that gives the same setting. */
  public boolean settles(Option<?> option) {
    return has(option)
        || RIVALS.stream()
            .anyMatch(pair -> pair.contains(option) && pair.stream().anyMatch(this::asksFor));
  }

  /** A flag that is turned off says nothing of its rival. Nor does {@code --start fresh}. */
  private boolean asksFor(Option<?> option) {
    Object value = find(option);
    return value != null && !value.equals(false) && value != Start.FRESH;
  }

  public boolean has(Option<?> option) {
    return !all(option).isEmpty();
  }

  /** Every value of the option, in the order given. */
  @SuppressWarnings("unchecked") // A Given's value has the type of its option.
  public <T> List<T> all(Option<T> option) {
    List<T> values = new ArrayList<>();
    for (Given<?> each : given) {
      if (each.option() == option) {
        values.add((T) each.value());
      }
    }
    return values;
  }

  /** The last value of the option; null if it was not given. */
  public <T> @Nullable T find(Option<T> option) {
    List<T> values = all(option);
    return values.isEmpty() ? null : values.get(values.size() - 1);
  }

  public <T> T get(Option<T> option, T otherwise) {
    return requireNonNullElse(find(option), otherwise);
  }

  public boolean isSet(Option<Boolean> flag) {
    return get(flag, false);
  }
}
