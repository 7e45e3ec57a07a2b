package dev.isorun.internal.runner.config;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.GpuVisibility;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.fork.touch.Touch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How some tests' forks are set up, according to one source. What it leaves unset comes from the
 * sources of lower priority; see {@link #then}.
 *
 * @param env a null value unsets a variable
 * @param jvmArgs {@code -Dk=v} included
 * @param choices the value of each {@link Option.Trait#PER_TEST} option that takes only one
 */
public record Settings(
    Map<String, @Nullable String> env,
    List<String> jvmArgs,
    Map<Option<?>, Object> choices,
    Needs needs) {
  public static final Settings NONE = ofEnv(Map.of());

  public static Settings ofEnv(Map<String, @Nullable String> env) {
    return new Settings(env, List.of(), Map.of(), Needs.NONE);
  }

  /** The variables and the system properties of a matrix's cell. */
  public static Settings ofCell(Map<String, @Nullable String> cell) {
    Map<String, @Nullable String> env = new TreeMap<>(cell);
    env.keySet().removeIf(name -> name.startsWith(Touch.PROPERTY));
    List<String> properties =
        cell.entrySet().stream()
            .filter(axis -> !env.containsKey(axis.getKey()) && axis.getValue() != null)
            .map(axis -> axis.getKey() + "=" + axis.getValue())
            .toList();
    return new Settings(env, properties, Map.of(), Needs.NONE);
  }

  /** The settings among the options of one source. */
  public static Settings of(Options options) {
    Map<String, @Nullable String> env = new TreeMap<>();
    options.all(Option.ENV_FILE).forEach(env::putAll);
    options.all(Option.ENV).forEach(env::putAll);
    options.all(Option.UNSET_ENV).forEach(name -> env.put(name, null));
    List<String> jvmArgs = options.all(Option.JVM_ARG);
    options.all(Option.PROPERTY).forEach(property -> jvmArgs.add("-D" + property));
    Map<Option<?>, Object> choices = new HashMap<>();
    for (Options.Given<?> given : options.given()) {
      if (given.option().has(Option.Trait.PER_TEST) && !given.option().has(Option.Trait.REPEATS)) {
        choices.put(given.option(), given.value());
      }
    }
    GpuVisibility visibility = options.find(Option.GPU_VISIBILITY);
    return new Settings(
        env, jvmArgs, choices, visibility == null ? Needs.NONE : Needs.of(visibility));
  }

  /** What a test declares through the test API, but for its matrix. */
  public static Settings of(DeclaredSettings own) {
    return new Settings(own.env(), own.jvmArgs(), Map.of(), own.needs())
        .with(Option.CLEAR_ENV, own.clearEnv() ? Boolean.TRUE : null)
        .with(Option.TIMEOUT, own.timeout());
  }

  /** These settings, overridden by what {@code later} sets. JVM arguments add up. */
  public Settings then(Settings later) {
    if (later == NONE) {
      return this;
    }
    Map<String, @Nullable String> mergedEnv = new TreeMap<>(env);
    mergedEnv.putAll(later.env);
    Map<Option<?>, Object> merged = new HashMap<>(choices);
    merged.putAll(later.choices);
    return new Settings(
        mergedEnv,
        Stream.concat(jvmArgs.stream(), later.jvmArgs.stream()).toList(),
        merged,
        needs.then(later.needs));
  }

  /** The value of a per-test option; null if it is unset. */
  @SuppressWarnings("unchecked") // Each value has the type of its option.
  public <T> @Nullable T find(Option<T> option) {
    return (T) choices.get(option);
  }

  public <T> T get(Option<T> option, T otherwise) {
    return requireNonNullElse(find(option), otherwise);
  }

  /** The same settings with another value of one option; null unsets it. */
  public <T> Settings with(Option<T> option, @Nullable T value) {
    Map<Option<?>, Object> changed = new HashMap<>(choices);
    changed.compute(option, (key, old) -> value);
    return new Settings(env, jvmArgs, changed, needs);
  }

  /** The same settings with these JVM arguments after their own. */
  public Settings plusJvmArgs(List<String> more) {
    return then(new Settings(Map.of(), more, Map.of(), Needs.NONE));
  }

  /** The same settings, with their needs overridden by what {@code later} sets. */
  public Settings plusNeeds(Needs later) {
    return withNeeds(needs.then(later));
  }

  /** The same settings with these needs instead of their own. */
  public Settings withNeeds(Needs other) {
    return new Settings(env, jvmArgs, choices, other);
  }
}
