package dev.isorun.internal.runner.project;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which tests a build runs. Its filters on single tests are not here: discovery applies them with
 * the build's own code, as {@code BuildSettings} in the module's JUnit parameters say.
 *
 * @param classes those that the build's scanner chose; null where there is no build to ask. A class
 *     that {@code --test} names is run even if it is not among them
 * @param includes {@code --test} patterns that tests must match as well; empty takes all
 * @param integrationTests patterns of the classes that belong to a later execution, such as
 *     Failsafe's, and that not even {@code --test} brings into this one
 * @param includeTags JUnit tag expressions, of which a test must match one; empty takes all
 * @param includeEngines JUnit Platform engine ids; empty takes all
 * @param requiresTests the setting, if any, by which the build fails when it runs no test here
 */
public record BuildFilter(
    @Nullable List<String> classes,
    List<String> includes,
    List<String> excludes,
    List<String> integrationTests,
    List<String> includeTags,
    List<String> excludeTags,
    List<String> includeEngines,
    List<String> excludeEngines,
    @Nullable String requiresTests) {

  public static final BuildFilter SUREFIRE_DEFAULTS =
      new BuildFilter(
          null,
          List.of("**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"),
          List.of("**/*$*"),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          null);
}
