package dev.isorun.internal.fork.jvm;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link Jvm} is brought up. Nothing here changes what a test can observe.
 *
 * @param flags go before the user's arguments, which therefore win
 * @param classPath the worker and the tests' class path, in the order that the JVM is given
 * @param searchOrder positions in {@code classPath}, in the order that the worker restores before
 *     any test code loads; empty to leave it
 * @param classList where the flags have the JVM list the classes that it loads, or null
 */
public record Startup(
    List<String> flags, List<Path> classPath, List<Integer> searchOrder, @Nullable Path classList) {
  /** No flags, and the worker in front of the class path. */
  public static Startup plain(List<Path> worker, Jvm jvm) {
    List<Path> classPath = Stream.concat(worker.stream(), jvm.classPath().stream()).toList();
    return new Startup(List.of(), classPath, List.of(), null);
  }

  public Startup withFlags(List<String> more) {
    return new Startup(
        Stream.concat(flags.stream(), more.stream()).toList(), classPath, searchOrder, classList);
  }

  public Startup listingClassesTo(Path file) {
    // The JVM expands %p in the name.
    return new Startup(flags, classPath, searchOrder, file)
        .withFlags(List.of("-XX:DumpLoadedClassList=" + file.toString().replace("%", "%%")));
  }
}
