package dev.isorun.internal.runner.project;

import dev.isorun.internal.fork.base.UsageException;
import dev.isorun.internal.runner.support.Cache;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A suite that isorun.jar carries. Its jars are in {@code isorun/bundled/suite-NAME/}, where the
 * one named {@code isorun-NAME-suite.jar} holds its tests. All suites share the test API and JUnit.
 *
 * @param isNative whether it uses the native bindings, and so needs their jars and libjsig
 */
public record BundledSuite(String name, boolean isNative) {
  public static final BundledSuite TUNING = new BundledSuite("tuning", false);

  private static final List<BundledSuite> ALL =
      List.of(TUNING, new BundledSuite("transport", true));

  public static BundledSuite named(String name) {
    return ALL.stream()
        .filter(suite -> suite.name.equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "no suite '%s' (known: %s)"
                        .formatted(
                            name,
                            ALL.stream()
                                .map(BundledSuite::name)
                                .collect(Collectors.joining(", ")))));
  }

  /** The suite's tests, to be run in {@code directory}. */
  public TestModule module(Path directory, Cache cache) {
    List<Path> classPath = new ArrayList<>(cache.bundled("suite-" + name));
    List<Path> scan =
        classPath.stream().filter(jar -> jar.endsWith("isorun-" + name + "-suite.jar")).toList();
    classPath.addAll(cache.bundled("suites"));
    if (isNative) {
      classPath.addAll(cache.bundled("native"));
    }
    return module(directory, classPath, scan);
  }

  /** The suite's own jars, for a main class in them. It has no tests. */
  public TestModule library(Path directory, Cache cache) {
    return module(directory, cache.bundled("suite-" + name), List.of());
  }

  private TestModule module(Path directory, List<Path> classPath, List<Path> scan) {
    TestModule plain = TestModule.plain(directory, classPath, scan);
    return isNative
        ? plain.withJvmArgs(List.of("-ea", "--enable-native-access=ALL-UNNAMED"))
        : plain;
  }
}
