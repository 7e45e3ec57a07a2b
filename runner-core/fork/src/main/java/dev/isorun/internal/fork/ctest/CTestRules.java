package dev.isorun.internal.fork.ctest;

import dev.isorun.internal.fork.model.LogSlice;
import dev.isorun.internal.fork.model.TestOutcome;
import dev.isorun.internal.fork.model.Verdict;
import dev.isorun.internal.fork.os.ForkLogs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The properties that say how one of CTest's tests is started and judged. The lists of expressions
 * are in CMake's dialect.
 */
public record CTestRules(
    boolean willFail,
    List<String> passExpressions,
    List<String> failExpressions,
    List<String> skipExpressions,
    @Nullable Integer skipCode,
    List<String> requiredFiles,
    ResourceGroups resources) {
  /** What {@code gtest_discover_tests} gives every case, to tell CTest of a {@code GTEST_SKIP}. */
  private static final String GOOGLE_TEST_SKIP = "\\[  SKIPPED \\]";

  /** Whether a test can pass with another exit code than 0, and so with a failed assertion. */
  public boolean overrulesExitCode() {
    return willFail || !passExpressions.isEmpty();
  }

  /** Whether a GoogleTest case needs a process to itself, so that all the output is its own. */
  public boolean readsOutput() {
    return !failExpressions.isEmpty()
        || !skipExpressions.stream().allMatch(GOOGLE_TEST_SKIP::equals);
  }

  public ForkLogs.Role roleOfOutput() {
    return readsOutput() || !passExpressions.isEmpty()
        ? ForkLogs.Role.JUDGED
        : ForkLogs.Role.AWAITED;
  }

  /** The same rules for a machine with no GPUs to share out. */
  public CTestRules withoutResources() {
    return new CTestRules(
        willFail,
        passExpressions,
        failExpressions,
        skipExpressions,
        skipCode,
        requiredFiles,
        new ResourceGroups(List.of()));
  }

  /** Whether more than "0 passes" is to be applied to a process that has exited. */
  boolean isElaborate() {
    return overrulesExitCode()
        || !failExpressions.isEmpty()
        || !skipExpressions.isEmpty()
        || (skipCode != null && skipCode > 128);
  }

  /** The failure of a test that CTest would not start in this directory; null if it would. */
  public @Nullable Verdict obstacle(Path directory) {
    if (!Files.isDirectory(directory)) {
      return Verdict.of(Verdict.Kind.FAILED, "its WORKING_DIRECTORY is missing: " + directory);
    }
    return requiredFiles.stream()
        .filter(file -> !Files.exists(directory.resolve(file)))
        .findFirst()
        .map(
            file ->
                Verdict.of(Verdict.Kind.FAILED, "one of its REQUIRED_FILES is missing: " + file))
        .orElse(null);
  }

  /** For a process that has exited by itself. No property changes a signal or a timeout. */
  Verdict judge(int code, List<LogSlice> output) {
    Optional<String> skip = whySkipped(code, skipExpressions, output);
    if (skip.isPresent()) {
      return new Verdict(Verdict.Kind.SKIPPED, skip.get(), null, code, null);
    }
    Optional<String> failure = forbiddenIn(output).or(() -> whyNotPassed(code, output));
    if (failure.isPresent() == willFail) {
      return new Verdict(Verdict.Kind.PASSED, null, null, code, null);
    }
    String message = failure.orElse("it succeeded, and WILL_FAIL says that it must not");
    return new Verdict(Verdict.Kind.FAILED, message, null, code, null);
  }

  /** Lays the rules over GoogleTest's verdict. Not for rules that {@link #overrulesExitCode}. */
  TestOutcome amend(TestOutcome outcome) {
    Verdict verdict = outcome.verdict();
    Integer code = verdict.exitCode();
    if (verdict.signal() != null || (code == null && verdict.kind() != Verdict.Kind.SKIPPED)) {
      return outcome;
    }
    List<LogSlice> output = new ArrayList<>(List.of(outcome.stdout(), outcome.stderr()));
    outcome
        .ranks()
        .forEach(rank -> output.addAll(List.of(rank.outcome().stdout(), rank.outcome().stderr())));
    List<String> skips =
        skipExpressions.stream().filter(each -> !each.equals(GOOGLE_TEST_SKIP)).toList();
    Optional<String> skip = whySkipped(code, skips, output);
    if (skip.isPresent()) {
      return outcome.with(new Verdict(Verdict.Kind.SKIPPED, skip.get(), null, code, null));
    }
    boolean skippedForCTest =
        verdict.kind() == Verdict.Kind.SKIPPED
            && code == null
            && skipExpressions.contains(GOOGLE_TEST_SKIP);
    if (verdict.isFailure() || skippedForCTest) {
      return outcome;
    }
    // To CTest, 77 is no skip unless SKIP_RETURN_CODE says so. The code of a pass may be due to
    // another case of its process.
    Integer ofSkip = verdict.kind() == Verdict.Kind.SKIPPED ? code : null;
    return forbiddenIn(output)
        .or(() -> ofSkip == null ? Optional.empty() : whyNotPassed(ofSkip, output))
        .map(why -> outcome.with(new Verdict(Verdict.Kind.FAILED, why, null, code, null)))
        .orElse(outcome);
  }

  private Optional<String> whySkipped(
      @Nullable Integer code, List<String> expressions, List<LogSlice> output) {
    return code != null && Objects.equals(code, skipCode)
        ? Optional.of("exit code " + code + " is its SKIP_RETURN_CODE")
        : OutputSearch.firstFound(expressions, output)
            .map("its output matches the SKIP_REGULAR_EXPRESSION "::concat);
  }

  private Optional<String> forbiddenIn(List<LogSlice> output) {
    return OutputSearch.firstFound(failExpressions, output)
        .map("its output matches the FAIL_REGULAR_EXPRESSION "::concat);
  }

  private Optional<String> whyNotPassed(int code, List<LogSlice> output) {
    if (passExpressions.isEmpty()) {
      return code == 0 ? Optional.empty() : Optional.of("exit code " + code);
    }
    return OutputSearch.firstFound(passExpressions, output).isPresent()
        ? Optional.empty()
        : Optional.of(
            "its output does not match the PASS_REGULAR_EXPRESSION "
                + String.join(";", passExpressions));
  }
}
