package dev.isorun.internal.runner.project;

import dev.isorun.internal.runner.support.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The module that one Gradle {@code Test} task amounts to. */
final class GradleTask {
  private GradleTask() {}

  static TestModule toModule(BuildFacts task, Path root, Log log) {
    task.pairs("ignored")
        .forEach((setting, instead) -> log.warn("Gradle's " + setting + " is ignored: " + instead));
    List<String> jvmArgs = task.texts("jvmArg");
    if (task.has("modulePath")) {
      jvmArgs.addAll(ModulePaths.arguments(task.paths("modulePath")));
    }
    Map<String, @Nullable String> env = new LinkedHashMap<>(task.pairs("env"));
    for (String name : task.texts("unsetEnv")) {
      env.put(name, null);
    }
    List<Path> scan = task.paths("scan");
    scan.removeIf(path -> !path.toFile().exists());
    int forks = task.number("maxParallelForks");
    return new TestModule(
        BuildFiles.moduleName(root, task, "test"),
        task.path("workingDirectory"),
        task.paths("classPath"),
        scan,
        new BuildFilter(
            classPatterns(task.texts("includes")),
            classPatterns(task.texts("excludes")),
            nameRegex(task.texts("includeTests"), task.texts("excludeTests")),
            task.texts("includeTags"),
            task.texts("excludeTags"),
            task.texts("includeEngines"),
            task.texts("excludeEngines")),
        BuildFiles.jdk(task.path("directory"), task.text("java")),
        jvmArgs,
        Map.of("org.gradle.test.worker", "${isorun.slot}"),
        task.pairs("junitParameter"),
        env,
        // Gradle does not tell a 1 that was written from its default.
        forks > 1 ? forks : null,
        task.has("timeout") ? Duration.parse(task.text("timeout")) : null,
        task.text("forkEvery").equals("1"));
  }

  /** As regular expressions, because Gradle anchors a pattern at the root and Surefire does not. */
  static List<String> classPatterns(List<String> patterns) {
    List<String> converted = new ArrayList<>();
    for (String pattern : patterns) {
      String path = pattern.replace('\\', '/').replaceFirst("^/", "").replaceFirst("/$", "/**");
      String regex =
          Pattern.compile("\\*\\*/|\\*\\*|[^\\w/]")
              .matcher(path.replaceFirst("\\.\\*$", ".class"))
              .replaceAll(token -> Matcher.quoteReplacement(wildcard(token.group())));
      converted.add("%regex[" + regex + "]");
    }
    return converted;
  }

  private static String wildcard(String token) {
    return switch (token) {
      case "**/" -> "(?:.*/)?";
      case "**" -> ".*";
      case "*" -> "[^/]*";
      case "?" -> "[^/]";
      case "." -> "\\.";
      // By number, because a comma or a hash means something in a Surefire pattern.
      default -> "\\x{" + Integer.toHexString(token.codePointAt(0)) + "}";
    };
  }

  /** Gradle's {@code includeTestsMatching} and {@code excludeTestsMatching} as one expression. */
  static @Nullable String nameRegex(List<String> includes, List<String> excludes) {
    if (includes.isEmpty() && excludes.isEmpty()) {
      return null;
    }
    return (excludes.isEmpty() ? "" : "(?!" + anyOf(excludes) + "$)")
        + (includes.isEmpty() ? ".*" : anyOf(includes));
  }

  private static String anyOf(List<String> patterns) {
    StringJoiner any = new StringJoiner("|", "(?:", ")");
    for (String pattern : patterns) {
      // A capital letter at the start means a class name without its package.
      boolean simple = !pattern.isEmpty() && Character.isUpperCase(pattern.charAt(0));
      any.add(
          (simple ? "(?:.*\\.)?(?=[^.]*\\.[^.]*$)" : "")
              + Pattern.quote(pattern).replace("*", "\\E.*\\Q")
              + "(?:(?:\\$[^.]*)?\\.[^.]*)?");
    }
    return any.toString();
  }
}
