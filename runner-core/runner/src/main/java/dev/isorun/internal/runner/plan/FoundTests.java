package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.fork.model.Target;
import dev.isorun.internal.fork.model.TestInfo;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.discovery.GoogleTestLine;
import dev.isorun.internal.runner.project.CTestTest;
import dev.isorun.internal.runner.project.Project;
import dev.isorun.internal.runner.select.IdScope;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that discovery has found in a project for one request, and so all that planning reads. */
public record FoundTests(
    Project project, List<ModuleTests> modules, List<Listing> listings, List<OfCTest> ctest) {
  /** The cases that a GoogleTest binary has in one of {@link Criteria#variantsToList}. */
  public record Listing(GoogleTestEntry entry, Variant variant, GoogleTestBinary binary) {}

  /** The GoogleTest binary in one of CTest's commands. */
  public record Binary(GoogleTestLine line, GoogleTestBinary listed) {}

  /**
   * One of CTest's tests in one config and cell.
   *
   * @param binary null if its command is to be run whole
   */
  public record OfCTest(CTestTest test, IdScope scope, @Nullable Binary binary) {
    /** The GoogleTest cases that it is known to stand for. */
    List<Target> cases() {
      String only = GoogleTestLine.onlyCaseOf(test.command());
      if (only == null) {
        return binary == null ? List.of() : binary.listed().cases();
      }
      Optional<Target> listed = binary == null ? Optional.empty() : binary.listed().find(only);
      String[] parts = only.split("\\.", 2);
      return List.of(
          listed.orElseGet(
              () ->
                  new Target(
                      GoogleTestBinary.caseNamed(parts[0], parts[1], parts[1]), parts[0], null)));
    }

    /** What gets a result: those cases, or else the test itself. */
    List<Target> targets() {
      String name = test.name();
      List<Target> cases = cases();
      return (cases.isEmpty()
              ? List.of(new Target(new TestInfo(name, null, null, null, name), name, null))
              : cases)
          .stream()
              .map(target -> new Target(target.test().inCTest(name), target.scanClass(), null))
              .toList();
    }
  }
}
