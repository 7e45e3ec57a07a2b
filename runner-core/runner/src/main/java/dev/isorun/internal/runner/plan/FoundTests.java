package dev.isorun.internal.runner.plan;

import dev.isorun.internal.fork.gtest.GoogleTestBinary;
import dev.isorun.internal.runner.config.GoogleTestEntry;
import dev.isorun.internal.runner.project.Project;
import java.util.List;

/** All that discovery has found in a project for one request, and so all that planning reads. */
public record FoundTests(Project project, List<ModuleTests> modules, List<Listing> listings) {
  /** The cases that a GoogleTest binary has in one of {@link Criteria#variantsToList}. */
  public record Listing(GoogleTestEntry entry, Variant variant, GoogleTestBinary binary) {}
}
