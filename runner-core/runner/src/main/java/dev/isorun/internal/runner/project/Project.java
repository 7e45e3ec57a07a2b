package dev.isorun.internal.runner.project;

import java.nio.file.Path;
import java.util.List;

/**
 * The modules to test, in the order their build would test them.
 *
 * @param ctest the tests of a CMake build, which has no modules
 */
public record Project(Path root, List<TestModule> modules, Part part, List<CTestTest> ctest) {
  /** How much of a project this is. A build that is under way hands its tests over in parts. */
  public enum Part {
    WHOLE,
    /** One execution or task. What a selection names may be in another. */
    EXECUTION,
    /** What is left when all executions have run: the programs of the config file. */
    PROGRAMS
  }

  public Project(Path root, List<TestModule> modules, Part part) {
    this(root, modules, part, List.of());
  }

  public Project(Path root, List<TestModule> modules) {
    this(root, modules, Part.WHOLE);
  }
}
