package dev.isorun.internal.runner.project;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which tests a build runs.
 *
 * @param includes Surefire patterns: Ant-style paths with or without {@code .java} or {@code
 *     .class}, dotted names, {@code %regex[...]}, each with an optional {@code #method}, several
 *     joined by commas, {@code !} to exclude. Empty takes every class. {@code --test} replaces
 *     these, {@code excludes} and {@code nameRegex}.
 * @param nameRegex when not null, must match the whole of {@code binary.ClassName.methodName}
 * @param includeTags JUnit tag expressions, of which a test must match one; empty takes all
 * @param includeEngines JUnit Platform engine ids; empty takes all
 */
public record BuildFilter(
    List<String> includes,
    List<String> excludes,
    @Nullable String nameRegex,
    List<String> includeTags,
    List<String> excludeTags,
    List<String> includeEngines,
    List<String> excludeEngines) {

  public static final BuildFilter SUREFIRE_DEFAULTS =
      new BuildFilter(
          List.of("**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"),
          List.of("**/*$*"),
          null,
          List.of(),
          List.of(),
          List.of(),
          List.of());
}
