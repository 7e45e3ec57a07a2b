package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.ctest.CTestRules;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One test as CTest lists it.
 *
 * @param name unique in its project
 * @param command empty if CTest does not find the executable
 * @param commandNow asks CTest again, for an executable that an earlier test builds
 * @param timeout null if CTest has none for it
 * @param unsupported the properties that keep isorun from running it, each with the reason
 */
public record CTestTest(
    String name,
    List<String> command,
    Supplier<List<String>> commandNow,
    Path directory,
    CTestVariables variables,
    @Nullable Duration timeout,
    Set<String> labels,
    Set<String> locks,
    boolean serial,
    int processors,
    Ties ties,
    CTestRules rules,
    boolean disabled,
    Map<String, String> unsupported) {
  /**
   * What orders it among the others.
   *
   * @param depends the names of tests; the other three are those of fixtures
   */
  public record Ties(
      Set<String> depends, Set<String> requires, Set<String> setsUp, Set<String> cleansUp) {}

  public CTestTest with(CTestRules other) {
    return new CTestTest(
        name,
        command,
        commandNow,
        directory,
        variables,
        timeout,
        labels,
        locks,
        serial,
        processors,
        ties,
        other,
        disabled,
        unsupported);
  }
}
