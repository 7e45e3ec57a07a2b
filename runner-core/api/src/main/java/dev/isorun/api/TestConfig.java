package dev.isorun.api;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.api.ConfigParts;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A named test body, and the JVM that it is to run in. Immutable: each method returns a copy. */
public final class TestConfig {
  static {
    ConfigParts.readWith(config -> ((TestConfig) config).parts);
  }

  /** What a test does. It skips by throwing what a failed JUnit assumption throws. */
  @FunctionalInterface
  public interface Body extends Serializable {
    void run() throws Throwable;
  }

  /** What each rank of a test does. */
  @FunctionalInterface
  public interface RankBody extends Serializable {
    void run(Rank rank) throws Throwable;
  }

  private final ConfigParts parts;

  private TestConfig(ConfigParts parts) {
    this.parts = parts;
  }

  /**
   * @throws IllegalArgumentException if the name is blank
   */
  public static TestConfig of(String name, Body body) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("a TestConfig needs a name");
    }
    return new TestConfig(new ConfigParts(name, requireNonNull(body, "body"), List.of()));
  }

  /** A test with one rank, until {@link #withRanks} says otherwise. */
  public static TestConfig of(String name, RankBody body) {
    requireNonNull(body, "body");
    return of(name, () -> body.run(Rank.current())).withRanks(1);
  }

  public String name() {
    return parts.name();
  }

  /** Sets these variables, beside those set so far. */
  public TestConfig withEnvironment(Map<String, String> variables) {
    TestConfig config = this;
    for (Map.Entry<String, String> variable : variables.entrySet()) {
      config = config.withVariable(variable.getKey(), variable.getValue());
    }
    return config;
  }

  public TestConfig withVariable(String name, String value) {
    return with("env", assignment(name, value));
  }

  /** Removes inherited variables. One that this config also sets stays set. */
  public TestConfig withoutVariables(String... names) {
    List<String> declarations = new ArrayList<>();
    for (String name : names) {
      declarations.addAll(List.of("unset", name));
    }
    declarations.addAll(parts.declarations());
    return new TestConfig(new ConfigParts(parts.name(), parts.body(), declarations));
  }

  /** Inherits no variable. */
  public TestConfig withCleanEnvironment() {
    return with("clearEnv", true);
  }

  public TestConfig withTimeout(Duration timeout) {
    return with("timeout", timeout);
  }

  /** Adds arguments for the JVM. */
  public TestConfig withJvmArgs(String... args) {
    return with("jvmArg", (Object[]) args);
  }

  /** Runs the body in so many JVMs at once. */
  public TestConfig withRanks(int count) {
    return withRanks(count, count);
  }

  /** As many as the run's {@code --ranks} says, up to {@code max}; by default {@code min}. */
  public TestConfig withRanks(int min, int max) {
    return with("minRanks", min).with("maxRanks", max);
  }

  /** Sets a variable for one rank. */
  public TestConfig withRankVariable(int rank, String name, String value) {
    return with("rankEnv", rank + ":" + assignment(name, value));
  }

  /** Skips the test unless the number of its ranks is a power of two. */
  public TestConfig requiringPowerOfTwo() {
    return with("powerOfTwo", true);
  }

  /** Skips the test unless its ranks are on so many nodes. */
  public TestConfig requiringNodes(int min, int max) {
    return with("minNodes", min).with("maxNodes", max);
  }

  /** Skips the test unless a real MPI launcher starts its ranks. */
  public TestConfig requiringMpi() {
    return with("mpi", true);
  }

  /** Gives the JVM, or each rank, so many GPUs to itself. Without them the test is skipped. */
  public TestConfig withGpus(int count) {
    return with("gpus", count);
  }

  /** Holds so much of a counted resource while it runs. */
  public TestConfig withResource(String name, int amount) {
    return with("resource", name + "=" + amount);
  }

  /** Lets no other test run meanwhile. */
  public TestConfig exclusive() {
    return with("exclusive", true);
  }

  private static String assignment(String name, String value) {
    if (name.isEmpty() || name.contains("=")) {
      throw new IllegalArgumentException(
          "'" + name + "' is not the name of a variable: it needs one without '='");
    }
    return name
        + "="
        + requireNonNull(value, () -> name + " has no value: use withoutVariables to unset it");
  }

  private TestConfig with(String name, Object... values) {
    List<String> declarations = new ArrayList<>(parts.declarations());
    for (Object value : values) {
      declarations.addAll(List.of(name, value.toString()));
    }
    return new TestConfig(new ConfigParts(parts.name(), parts.body(), declarations));
  }

  @Override
  public String toString() {
    return name();
  }
}
