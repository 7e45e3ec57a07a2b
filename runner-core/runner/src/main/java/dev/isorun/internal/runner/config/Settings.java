package dev.isorun.internal.runner.config;

import dev.isorun.internal.fork.jvm.Jdk;
import dev.isorun.internal.fork.model.DeclaredSettings;
import dev.isorun.internal.fork.model.Needs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One layer of settings for some tests' forks. Null says nothing, and leaves an earlier layer be.
 *
 * @param env a null value unsets a variable
 * @param clearEnv whether to drop the inherited variables
 * @param jvmArgs {@code -Dk=v} included
 * @param wrapper a command and its arguments, put in front of {@code java}
 * @param jsig whether to preload the JDK's libjsig
 */
public record Settings(
    Map<String, @Nullable String> env,
    @Nullable Boolean clearEnv,
    List<String> jvmArgs,
    @Nullable Duration timeout,
    @Nullable Isolation isolation,
    @Nullable Integer retries,
    @Nullable Jdk jdk,
    @Nullable List<String> wrapper,
    @Nullable Boolean jsig,
    Needs needs) {

  public static final Settings NONE = ofEnv(Map.of());
  public static final Settings JSIG =
      new Settings(Map.of(), null, List.of(), null, null, null, null, null, true);

  /** With no needs. */
  public Settings(
      Map<String, @Nullable String> env,
      @Nullable Boolean clearEnv,
      List<String> jvmArgs,
      @Nullable Duration timeout,
      @Nullable Isolation isolation,
      @Nullable Integer retries,
      @Nullable Jdk jdk,
      @Nullable List<String> wrapper,
      @Nullable Boolean jsig) {
    this(env, clearEnv, jvmArgs, timeout, isolation, retries, jdk, wrapper, jsig, Needs.NONE);
  }

  public static Settings ofEnv(Map<String, @Nullable String> env) {
    return new Settings(env, null, List.of(), null, null, null, null, null, null, Needs.NONE);
  }

  /** What a test says of itself, but for its matrix. */
  public static Settings of(DeclaredSettings own) {
    return new Settings(
        own.env(),
        own.clearEnv() ? Boolean.TRUE : null,
        own.jvmArgs(),
        own.timeout(),
        null,
        null,
        null,
        null,
        null,
        own.needs());
  }

  /** These settings under a later layer, which wins. JVM arguments add up. */
  public Settings then(Settings later) {
    if (later == NONE) {
      return this;
    }
    Map<String, @Nullable String> mergedEnv = new TreeMap<>(env);
    mergedEnv.putAll(later.env);
    return new Settings(
        mergedEnv,
        either(later.clearEnv, clearEnv),
        Stream.concat(jvmArgs.stream(), later.jvmArgs.stream()).toList(),
        either(later.timeout, timeout),
        either(later.isolation, isolation),
        either(later.retries, retries),
        either(later.jdk, jdk),
        either(later.wrapper, wrapper),
        either(later.jsig, jsig),
        needs.then(later.needs));
  }

  private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
    return first != null ? first : second;
  }

  /** The same settings with these needs instead of their own. */
  public Settings withNeeds(Needs other) {
    return new Settings(
        env, clearEnv, jvmArgs, timeout, isolation, retries, jdk, wrapper, jsig, other);
  }
}
