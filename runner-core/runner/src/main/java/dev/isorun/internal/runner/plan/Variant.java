package dev.isorun.internal.runner.plan;

import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.jvm.Environment;
import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.jvm.Jsig;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.jvm.SlotPlaceholder;
import dev.isorun.internal.fork.model.Needs;
import dev.isorun.internal.runner.config.Isolation;
import dev.isorun.internal.runner.config.Option;
import dev.isorun.internal.runner.config.Settings;
import dev.isorun.internal.runner.project.JavaAgents;
import dev.isorun.internal.runner.project.TestModule;
import dev.isorun.internal.runner.select.IdScope;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way to run tests: a module in a config and cell, with all its layers of settings merged but
 * the build's.
 */
public record Variant(TestModule module, IdScope scope, Settings settings) {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

  public Duration timeout() {
    return settings.get(
        Option.TIMEOUT, requireNonNullElse(module.policy().timeLimit(), DEFAULT_TIMEOUT));
  }

  public Isolation isolation() {
    return settings.get(Option.ISOLATION, isolationOf(module));
  }

  /** The isolation of a module's tests where the user chooses none. */
  public static Isolation isolationOf(TestModule module) {
    return module.forkPerClass() ? Isolation.CLASS : Isolation.METHOD;
  }

  /**
   * For a test that shares its JVM with no other. Ranks are matched up one invocation at a time.
   */
  Variant alone() {
    boolean each = isolation() == Isolation.INVOCATION || settings.needs().ranks() != null;
    Isolation own = each ? Isolation.INVOCATION : Isolation.METHOD;
    return with(settings.with(Option.ISOLATION, own));
  }

  /** The same variant with other settings. */
  public Variant with(Settings other) {
    return new Variant(module, scope, other);
  }

  /** The variant for a JVM that also runs tests with these needs. */
  public Variant alsoNeeding(Needs needs) {
    return with(settings.withNeeds(settings.needs().and(needs)));
  }

  public int retries() {
    return settings.get(Option.RETRIES, module.policy().reruns());
  }

  /** Whether {@link #retries} are the build's reruns, which forgive less than isorun's own. */
  public boolean rerunsAsBuild() {
    return settings.find(Option.RETRIES) == null;
  }

  /** The variables that isorun sets or unsets, except {@code ISORUN_SLOT}. */
  public Map<String, @Nullable String> env() {
    Map<String, @Nullable String> env = new TreeMap<>(module.env());
    env.putAll(settings.env());
    if (settings.get(Option.JSIG, false)) {
      boolean clear = settings.get(Option.CLEAR_ENV, false);
      env.putAll(Jsig.preload(jdk(), new Environment(module.workingDirectory(), env, clear)));
    }
    return env;
  }

  private Jdk jdk() {
    return settings.get(Option.JAVA, requireNonNullElse(module.jdk(), Jdk.ofUser()));
  }

  /** The build's JVM arguments, then the user's, with placeholders not yet filled in. */
  public List<String> jvmArgs() {
    return Stream.concat(module.jvmArgs().stream(), settings.jvmArgs().stream())
        .filter(argument -> !isUnsetByCell(argument.split("=", 2)[0]))
        .toList();
  }

  private boolean isUnsetByCell(String axis) {
    return scope.cellEnv().containsKey(axis) && scope.cellEnv().get(axis) == null;
  }

  /** The JVM for a fork in this slot. */
  public Jvm jvm(int slot) {
    return jvmForAnySlot().inSlot(slot);
  }

  /** The JVM with each {@link SlotPlaceholder} left in. */
  public Jvm jvmForAnySlot() {
    Map<String, @Nullable String> variables = env();
    variables.put(SlotPlaceholder.VARIABLE, SlotPlaceholder.TEXT);
    return new Jvm(
        jdk(),
        settings.get(Option.WRAPPER, List.of()),
        JavaAgents.appendingCoverage(jvmArgs()),
        module.classPath(),
        buildProperties(),
        module.junitParameters(),
        new Environment(
            module.workingDirectory(), variables, settings.get(Option.CLEAR_ENV, false)));
  }

  /**
   * The build's properties, less those that the user sets: they are applied later and would win.
   */
  private Map<String, String> buildProperties() {
    Map<String, String> properties = new LinkedHashMap<>(module.systemProperties());
    for (String arg : settings.jvmArgs()) {
      if (arg.startsWith("-D")) {
        properties.remove(arg.substring(2).split("=", 2)[0]);
      }
    }
    properties.keySet().removeIf(name -> isUnsetByCell("-D" + name));
    return properties;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Variant that
        && module.equals(that.module)
        && scope.equals(that.scope)
        && settings.equals(that.settings);
  }

  /** Of the module's name alone: every planned test is hashed, and a class path can be long. */
  @Override
  public int hashCode() {
    return Objects.hash(module.name(), scope, settings);
  }
}
