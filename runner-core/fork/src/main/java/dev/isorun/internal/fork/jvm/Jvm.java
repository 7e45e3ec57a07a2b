package dev.isorun.internal.fork.jvm;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A JVM to run the worker in.
 *
 * @param wrapper goes in front of {@code java}
 * @param classPath the tests' own, without the worker
 * @param systemProperties set once the JVM runs
 */
public record Jvm(
    Jdk jdk,
    List<String> wrapper,
    List<String> args,
    List<Path> classPath,
    Map<String, String> systemProperties,
    Map<String, String> junitParameters,
    Environment environment) {

  public Jvm {
    environment = environment.ableToDecode(args + " " + classPath);
  }

  public boolean usesModulePath() {
    return args.stream()
        .anyMatch(
            a -> a.equals("-p") || a.startsWith("--module-path") || a.startsWith("--patch-module"));
  }
}
