package dev.isorun.api;

import dev.isorun.internal.api.ConfigParts;
import dev.isorun.internal.api.EndedTest;
import dev.isorun.internal.api.Forker;
import dev.isorun.internal.api.SerializedBody;
import dev.isorun.internal.fork.base.CannotStartException;
import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.fork.model.DeclaredSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs {@link TestConfig}s from any code, one after the other, each in a new JVM with this one's
 * class path and arguments. A body is serialized, with all that it captures. Not thread-safe.
 */
public final class IsolatedTestRunner {
  private record Registered(ConfigParts config, byte[] body) {}

  private final Map<String, Registered> configs = new LinkedHashMap<>();
  private boolean stopOnFirstFailure;
  private boolean verbose;

  public IsolatedTestRunner() {}

  /**
   * @throws IllegalArgumentException if the name is taken, a setting is malformed, or the body
   *     cannot be serialized
   */
  public IsolatedTestRunner register(TestConfig config) {
    if (configs.containsKey(config.name())) {
      throw new IllegalArgumentException(
          "duplicate config name '" + config.name() + "': rename one");
    }
    ConfigParts parts = ConfigParts.of(config);
    try {
      DeclaredSettings.parse(parts.declarations());
    } catch (UsageException e) {
      throw new IllegalArgumentException(
          "the config '" + config.name() + "' is wrong: " + e.getMessage(), e);
    }
    configs.put(config.name(), new Registered(parts, SerializedBody.of(parts)));
    return this;
  }

  /** Short for {@code register(TestConfig.of(name, body))}. */
  public IsolatedTestRunner register(String name, TestConfig.Body body) {
    return register(TestConfig.of(name, body));
  }

  /** Whether the configs after a failure are left as not run. A skip is no failure. */
  public IsolatedTestRunner stopOnFirstFailure(boolean stop) {
    stopOnFirstFailure = stop;
    return this;
  }

  /** Whether to print each config's status and output, and a summary. By default, nothing is. */
  public IsolatedTestRunner verbose(boolean print) {
    verbose = print;
    return this;
  }

  /**
   * Runs all that are registered. A failure throws nothing: see {@link RunResults#assertPassed}.
   */
  public RunResults run() {
    List<ConfigResult> results = new ArrayList<>();
    try (Forker forker = new Forker(Map.of())) {
      boolean stopped = false;
      for (Registered each : configs.values()) {
        ConfigResult result =
            stopped ? ConfigResult.notRun(each.config().name()) : run(forker, each);
        results.add(result);
        stopped |= stopOnFirstFailure && result.status().isFailure();
      }
    }
    RunResults all = new RunResults(results);
    if (verbose) {
      System.out.println(all);
    }
    return all;
  }

  private ConfigResult run(Forker forker, Registered each) {
    String name = each.config().name();
    List<ConfigResult> results = new ArrayList<>();
    try {
      forker.run(each.config(), each.body(), ended -> results.add(report(name, ended)));
      return results.get(0);
    } catch (CannotStartException | UsageException e) {
      // Its own arguments or variables may be at fault, so the others still get their turn.
      return ConfigResult.notStarted(name, e);
    }
  }

  private ConfigResult report(String name, EndedTest ended) {
    ConfigResult result = new ConfigResult(name, ended);
    if (verbose) {
      System.out.println("[pid " + result.pid() + "] " + result);
      ended.replayOutput();
    }
    return result;
  }
}
