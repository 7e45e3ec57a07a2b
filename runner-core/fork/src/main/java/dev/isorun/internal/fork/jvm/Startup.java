package dev.isorun.internal.fork.jvm;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a {@link Jvm} is brought up. Nothing here changes what a test can observe.
 *
 * @param flags go before the user's arguments, which therefore win
 * @param classPath the worker and the tests' class path, in the order that the JVM is given
 * @param searchOrder positions in {@code classPath}, in the order that the worker restores before
 *     any test code loads; empty to leave it
 */
public record Startup(List<String> flags, List<Path> classPath, List<Integer> searchOrder) {
  /** No flags, and the worker in front of the class path. */
  public static Startup plain(List<Path> worker, Jvm jvm) {
    List<Path> classPath = Stream.concat(worker.stream(), jvm.classPath().stream()).toList();
    return new Startup(List.of(), classPath, List.of());
  }

  public Startup withFlags(List<String> more) {
    return new Startup(
        Stream.concat(flags.stream(), more.stream()).toList(), classPath, searchOrder);
  }
}
